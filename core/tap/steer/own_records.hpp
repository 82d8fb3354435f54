#pragma once

#include "core/tap/sightings.hpp"

namespace qs::tap {

/// Records a hold or an event of steering's, made within the program's `call`, as a call that ends now.
inline void tellOwnCall(TapEnter call, TapCall kind, std::uint64_t mark, Nanos began, TapReturn returned = {}) {
    if (!isRecorded())
        return;
    call.call = kind;
    call.subject = mark;
    call.name = nameFor("steering", codeNames);
    call.time = began;
    returned.key = call.key;
    returned.time = monotonicNow();
    tell(call);
    tell(returned);
}

} // namespace qs::tap
