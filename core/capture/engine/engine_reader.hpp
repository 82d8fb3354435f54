#pragma once

#include "core/capture/recorder/ring_source.hpp"

#include <utility>

namespace qs {

/// Turns an engine's records into events.
class EngineReader final : public RecordReader {
public:
    void take(const Record& record, EventSink& sink) override;

    [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
    /// Whether the engine has said, since the last call, that it has carried out its command.
    bool takeIdle() { return std::exchange(idle_, false); }
    /// Grows with every sign that the launching thread or the GPU has moved on.
    [[nodiscard]] std::uint64_t progress() const { return progress_; }

private:
    void take(const SubmitRecord& submit, EventSink& sink);
    void take(const WaitRecord& wait, EventSink& sink) const;

    std::vector<std::uint32_t> kernelNames_;
    std::uint32_t thread_ = kNone;
    std::vector<std::uint32_t> streams_;
    std::vector<GpuOperation> queued_; ///< A scratch buffer, kept to avoid allocations.
    std::optional<Failure> failure_;
    bool idle_ = false;
    std::uint64_t progress_ = 0;
};

} // namespace qs
