#pragma once

#include "core/model/run.hpp"

#include <map>

namespace qs {

bool isNumbas(std::string_view kernel);

/// Without its return type, template arguments and parameters.
std::string baseName(std::string_view kernel);

/// A name for a sentence. It has the template's arguments only if they are short.
std::string kernelLabel(const Run& run, const Segment& segment, std::uint32_t kernel);

/// Names for a table, by the kernels' indices. They tell the instances of one template apart.
std::map<std::uint32_t, std::string> kernelLabels(const Run& run, const std::vector<KernelFigures>& kernels);

/// The labels of kernels that have one base name, in their order.
std::vector<std::string> labelsOfSiblings(const std::vector<std::string_view>& kernels);

} // namespace qs
