#include "core/model/kernel/kernel_labels.hpp"

#include <cctype>
#include <set>

namespace qs {
namespace {

constexpr std::size_t kLongestBase = 100;
constexpr std::size_t kLongestArguments = 70;

bool isInWord(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '#' || letter == '-';
}

/// What stands between the last angle brackets outside the parameters.
std::string_view templateArguments(std::string_view kernel) {
    std::string_view arguments;
    std::size_t begin = 0;
    int depth = 0;
    for (std::size_t at = 0; at < kernel.size(); ++at) {
        const char letter = kernel[at];
        if ((letter == '<' || letter == '(') && depth++ == 0)
            begin = at + 1;
        else if ((letter == '>' || letter == ')') && --depth == 0 && letter == '>')
            arguments = kernel.substr(begin, at - begin);
    }
    return arguments;
}

/// Its names and numbers, each once, without the namespaces.
std::vector<std::string_view> wordsOf(std::string_view text) {
    constexpr std::array<std::string_view, 5> kEmptyWords{"anonymous", "namespace", "operator", "const", "unnamed"};
    std::vector<std::string_view> words;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::size_t begin = at;
        while (at < text.size() && isInWord(text[at]))
            ++at;
        const std::string_view word = text.substr(begin, at - begin);
        if (!word.empty() && !text.substr(at).starts_with("::") && std::ranges::count(kEmptyWords, word) == 0 &&
            std::ranges::count(words, word) == 0)
            words.push_back(word);
    }
    return words;
}

/// Words that every sibling has tell nothing, and are left out.
std::string abridged(std::string_view arguments, const std::map<std::string_view, std::size_t>& uses,
                     std::size_t siblings) {
    std::string text;
    for (const std::string_view word : wordsOf(arguments))
        if ((siblings == 1 || uses.at(word) < siblings) && text.size() + word.size() <= kLongestArguments)
            text.append(word).append(", ");
    return text + "...";
}

} // namespace

bool isNumbas(std::string_view kernel) {
    return kernel.starts_with("cudapy::") || kernel.find("[abi:v") != std::string_view::npos;
}

std::string baseName(std::string_view kernel) {
    std::string name;
    int depth = 0;
    for (const char letter : kernel.substr(kernel.starts_with("void ") ? 5 : 0)) {
        depth += letter == '<' || letter == '(' || letter == '[' ? 1 : 0;
        if (depth <= 0 && !(letter == ':' && (name.empty() || name.ends_with("::"))))
            name += letter;
        depth -= letter == '>' || letter == ')' || letter == ']' ? 1 : 0;
    }
    // Numba puts the module and the enclosing functions in front, and its oldest releases a number behind.
    if (isNumbas(kernel)) {
        name.erase(0, name.rfind(':') + 1);
        name.erase(std::min(name.find('$'), name.size()));
    }
    return (name.empty() ? std::string(kernel) : name).substr(0, kLongestBase);
}

std::vector<std::string> labelsOfSiblings(const std::vector<std::string_view>& kernels) {
    std::map<std::string_view, std::size_t> uses;
    for (const std::string_view kernel : kernels)
        for (const std::string_view word : wordsOf(templateArguments(kernel)))
            ++uses[word];

    std::vector<std::string> labels;
    std::map<std::string, int> given;
    for (const std::string_view kernel : kernels) {
        std::string label = baseName(kernel);
        if (const std::string_view arguments = templateArguments(kernel); !arguments.empty()) {
            const bool fits = arguments.size() <= kLongestArguments;
            label += '<' + (fits ? std::string(arguments) : abridged(arguments, uses, kernels.size())) + '>';
        }
        const int copy = ++given[label];
        labels.push_back(copy == 1 ? label : label + " #" + std::to_string(copy));
    }
    return labels;
}

namespace {

/// Siblings are in the order in which they were first launched, so that a live run does not renumber them.
std::map<std::string, std::set<std::uint32_t>> familiesOf(const Run& run, const std::vector<KernelFigures>& kernels) {
    std::map<std::string, std::set<std::uint32_t>> families;
    for (const KernelFigures& kernel : kernels)
        families[baseName(run.name(kernel.kernel))].insert(kernel.kernel);
    return families;
}

void addLabels(const Run& run, const std::set<std::uint32_t>& family, std::map<std::uint32_t, std::string>& labels) {
    std::vector<std::string_view> names;
    for (const std::uint32_t kernel : family)
        names.push_back(run.name(kernel));
    auto kernel = family.begin();
    for (std::string& label : labelsOfSiblings(names))
        labels[*kernel++] = std::move(label);
}

} // namespace

std::string kernelLabel(const Run& run, const Segment& segment, std::uint32_t kernel) {
    std::set<std::uint32_t> family = familiesOf(run, segment.figures.kernels)[baseName(run.name(kernel))];
    family.insert(kernel);
    std::map<std::uint32_t, std::string> labels;
    addLabels(run, family, labels);
    constexpr std::size_t kLongestInSentence = 48;
    return labels[kernel].size() <= kLongestInSentence ? labels[kernel] : baseName(run.name(kernel));
}

std::map<std::uint32_t, std::string> kernelLabels(const Run& run, const std::vector<KernelFigures>& kernels) {
    std::map<std::uint32_t, std::string> labels;
    for (const auto& [base, family] : familiesOf(run, kernels))
        addLabels(run, family, labels);
    return labels;
}

} // namespace qs
