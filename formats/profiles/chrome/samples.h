#pragma once

#include "formats/profiles/chrome/cpu_profile.h"
#include "model/recording.h"

namespace symbolicate::chrome {

/// The categories of the Firefox Profiler's own importer, and that of the page's markers.
namespace category {
inline constexpr CategoryIndex other{0}, idle{1}, javascript{2}, garbage{3}, native{4}, dom{5};
}
void set_meta(Meta& meta);

/// Adds the samples of `cpu` to a thread, with times in milliseconds after `origin`, which is in
/// microseconds. `is_cut` says that the end of `cpu` may be missing.
void add_samples(const CpuProfile& cpu, double origin, bool is_cut, ThreadIndex thread,
                 Recording& recording);

}  // namespace symbolicate::chrome
