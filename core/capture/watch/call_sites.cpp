#include "core/capture/watch/call_sites.hpp"

#include "core/model/kernel/kernel_labels.hpp"

#include <charconv>

namespace qs {
namespace {

std::string nextText(std::string_view& texts) {
    const std::string text(texts.substr(0, texts.find('\0')));
    texts.remove_prefix(std::min(text.size() + 1, texts.size()));
    return text;
}

StackFrame stored(const ResolvedFrame& frame, EventSink& sink) {
    const auto indexOf = [&](std::string_view name) { return name.empty() ? kNone : sink.addName(name); };
    const auto& [function, file, line] = frame.place;
    if (!file.empty())
        sink.state().sourceFiles.insert(file);
    // A compiler may put a path among a template's arguments.
    const std::string name = frame.module.empty() ? function : baseName(function);
    return {indexOf(name), indexOf(lastPartOf(file)), line, indexOf(lastPartOf(frame.module)), frame.offset};
}

} // namespace

void CallSites::add(std::uint64_t stack, std::string_view frames) {
    constexpr std::size_t kMostStacks = 100'000;
    if (stacks_.size() >= kMostStacks || stacks_.contains(stack))
        return;
    const auto task = std::make_shared<std::packaged_task<std::vector<ResolvedFrame>()>>(
        [this, texts = std::string(frames)] { return resolve(texts); });
    stacks_[stack].frames = task->get_future();
    resolver_.start([task] { (*task)(); });
}

std::vector<ResolvedFrame> CallSites::resolve(std::string_view frames) {
    std::vector<ResolvedFrame> resolved;
    while (!frames.empty()) {
        const std::string digits = nextText(frames);
        const std::string path = nextText(frames);
        const std::string function = nextText(frames);
        std::uint64_t number = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), number);
        if (!function.empty()) {
            resolved.push_back({{function, path, static_cast<std::uint32_t>(number)}});
        } else if (!isLibraryModule(path)) {
            // A return address is that of the instruction after the call, which may belong to the next line.
            const auto [places, isNew] = places_.try_emplace({path, number});
            if (isNew)
                places->second = debugInfo_.placesOf(path, number - 1);
            for (const SourcePlace& place : places->second)
                resolved.push_back({place, path, number - 1});
        }
    }
    return resolved;
}

bool CallSites::isPending(std::uint64_t stack) const {
    const auto entry = stack == 0 ? stacks_.end() : stacks_.find(stack);
    return entry != stacks_.end() && entry->second.frames.valid() &&
           entry->second.frames.wait_for(0s) != std::future_status::ready;
}

std::uint32_t CallSites::indexOf(std::uint64_t stack, std::string_view kernel, EventSink& sink) {
    const auto found = stacks_.find(stack);
    if (found == stacks_.end())
        return kNone;
    Entry& entry = found->second;
    if (entry.frames.valid()) {
        CallStack frames;
        for (const ResolvedFrame& frame : ownFrames(entry.frames.get(), kernel))
            frames.push_back(stored(frame, sink));
        entry.index = frames.empty() ? kNone : sink.addStack(frames);
    }
    return entry.index;
}

} // namespace qs
