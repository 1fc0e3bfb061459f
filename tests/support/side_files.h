#pragma once

#include <string_view>

namespace symbolicate::test {

/// Reads a sound perf.data that has `bytes` as its jitdump, perf map, marker file and kallsyms.
void exercise_side_files(std::string_view bytes);

}  // namespace symbolicate::test
