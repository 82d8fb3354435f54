#pragma once

#include "core/model/forms/json.hpp"
#include "core/model/report.hpp"
#include "core/model/run.hpp"

namespace qs {

// Each is null where nothing was steered.

Json steeringJson(const std::optional<Steering>& steering);
Json steeredJson(const Run& run);
Json forecastsJson(const Run& run);
Json programAdviceJson(const Report& report);

} // namespace qs
