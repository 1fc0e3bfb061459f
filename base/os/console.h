#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// What a command-line program needs of the system. It concerns the whole process, so the library
// calls none of it.
namespace symbolicate {

/// The words after the program's name, in UTF-8.
[[nodiscard]] std::vector<std::string> program_arguments(int argc, char** argv);
/// The paths that match one of those words, where no shell has looked for them; else `path` alone.
[[nodiscard]] std::vector<std::string> expand_wildcards(const std::string& path);

/// Makes a write to a closed pipe, or past a limit on size, fail rather than end the program.
void survive_failed_writes();
/// On Ctrl-C or a request to end, runs `clean_up` in a thread, and then dies as the shell expects.
/// Call it before any thread is started.
void clean_up_on_interrupt(const std::function<void()>& clean_up);

[[nodiscard]] bool is_standard_error_a_terminal();
/// Writes UTF-8. A failure is ignored, since there is nowhere left to tell of it.
void write_standard_error(std::string_view text);

}  // namespace symbolicate
