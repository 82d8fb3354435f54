// The handle of a domain or a registered string is the hash of its text, so nothing has to be kept.

#include "core/tap/nvtx.hpp"

#include "core/tap/host_process.hpp"
#include "core/tap/sightings.hpp"

namespace qs::tap {
namespace {

using Edge = TapRange::Edge;

Sightings rangeNames;
std::atomic<nvtxRangeId_t> lastRange = 0;
thread_local int depth = 0;

std::uint64_t rangeNameOf(const char* text) {
    constexpr std::size_t kLongest = 200;
    return nameFor(std::string_view(text != nullptr ? text : "").substr(0, kLongest), rangeNames,
                   RecordType::TapRangeName);
}

std::uint64_t rangeNameOf(const wchar_t* text) {
    return rangeNameOf(utf8Of(text != nullptr ? text : L"").c_str());
}

std::uint64_t rangeNameOf(const nvtxEventAttributes_t* event) {
    switch (event != nullptr ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII: return rangeNameOf(event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE: return rangeNameOf(event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED: return reinterpret_cast<std::uintptr_t>(event->message.registered);
    default: return rangeNameOf("");
    }
}

void write(Edge edge, std::uint64_t name, std::uint64_t id) {
    tell(TapRange{monotonicNow(), name, id, theTap().process, thisThread(), edge});
}

template <class Text>
int NVTX_API pushIn(nvtxDomainHandle_t domain, Text text) {
    write(Edge::Push, rangeNameOf(text), reinterpret_cast<std::uintptr_t>(domain));
    return depth++;
}

int NVTX_API popIn(nvtxDomainHandle_t domain) {
    write(Edge::Pop, 0, reinterpret_cast<std::uintptr_t>(domain));
    return depth > 0 ? --depth : -1;
}

template <class Text>
nvtxRangeId_t NVTX_API startIn(nvtxDomainHandle_t /*domain*/, Text text) {
    const nvtxRangeId_t range = ++lastRange;
    write(Edge::Start, rangeNameOf(text), range);
    return range;
}

void NVTX_API endIn(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t range) {
    write(Edge::End, 0, range);
}

template <class Text>
void* NVTX_API handleIn(nvtxDomainHandle_t /*domain*/, Text text) {
    return reinterpret_cast<void*>(rangeNameOf(text));
}

template <auto Function, class... Arguments>
auto NVTX_API withoutDomain(Arguments... arguments) {
    return Function(nullptr, arguments...);
}

struct Hook {
    unsigned id;
    NvtxFunctionPointer function;

    template <class Function>
    Hook(unsigned callback, Function* given) : id(callback), function(reinterpret_cast<NvtxFunctionPointer>(given)) {}
};

bool install(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module, std::initializer_list<Hook> hooks) {
    NvtxFunctionTable table = nullptr;
    unsigned size = 0;
    if (callbacks.GetModuleFunctionTable(module, &table, &size) == 0 || table == nullptr)
        return false;
    for (const Hook& hook : hooks)
        if (hook.id < size && table[hook.id] != nullptr)
            *table[hook.id] = hook.function;
    return true;
}

} // namespace

bool watchRanges(NvtxGetExportTableFunc_t exportTable) {
    using Narrow = const char*;
    using Wide = const wchar_t*;
    using Event = const nvtxEventAttributes_t*;
    const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(exportTable(NVTX_ETID_CALLBACKS));
    if (callbacks == nullptr)
        return false;
    install(*callbacks, NVTX_CB_MODULE_CORE2,
            {{NVTX_CBID_CORE2_DomainRangePushEx, &pushIn<Event>},
             {NVTX_CBID_CORE2_DomainRangePop, &popIn},
             {NVTX_CBID_CORE2_DomainRangeStartEx, &startIn<Event>},
             {NVTX_CBID_CORE2_DomainRangeEnd, &endIn},
             {NVTX_CBID_CORE2_DomainRegisterStringA, &handleIn<Narrow>},
             {NVTX_CBID_CORE2_DomainRegisterStringW, &handleIn<Wide>},
             {NVTX_CBID_CORE2_DomainCreateA, &withoutDomain<handleIn<Narrow>, Narrow>},
             {NVTX_CBID_CORE2_DomainCreateW, &withoutDomain<handleIn<Wide>, Wide>}});
    return install(*callbacks, NVTX_CB_MODULE_CORE,
                   {{NVTX_CBID_CORE_RangePushA, &withoutDomain<pushIn<Narrow>, Narrow>},
                    {NVTX_CBID_CORE_RangePushW, &withoutDomain<pushIn<Wide>, Wide>},
                    {NVTX_CBID_CORE_RangePushEx, &withoutDomain<pushIn<Event>, Event>},
                    {NVTX_CBID_CORE_RangePop, &withoutDomain<popIn>},
                    {NVTX_CBID_CORE_RangeStartA, &withoutDomain<startIn<Narrow>, Narrow>},
                    {NVTX_CBID_CORE_RangeStartW, &withoutDomain<startIn<Wide>, Wide>},
                    {NVTX_CBID_CORE_RangeStartEx, &withoutDomain<startIn<Event>, Event>},
                    {NVTX_CBID_CORE_RangeEnd, &withoutDomain<endIn, nvtxRangeId_t>}});
}

} // namespace qs::tap
