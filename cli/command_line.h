#pragma once

#include <string>
#include <vector>

namespace symbolicate::cli {

/// Runs the subcommand that the program's arguments name, by default `run`, and returns its exit
/// code. Throws UsageError for arguments that do not fit it.
int run_command_line(std::vector<std::string> words);

}  // namespace symbolicate::cli
