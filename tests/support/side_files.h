#pragma once

#include <string_view>

namespace symbolicate::test {

/// `bytes` are a perf.data, a line "SIDE", and what stands for each of the files that go with it:
/// its jitdump, perf map, marker file and kallsyms.
void exercise_side_files(std::string_view bytes);

}  // namespace symbolicate::test
