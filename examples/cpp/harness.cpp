// The end of a test harness: symbolicates the profiles that the test left, and judges the result.

#include <symbolicate/symbolicator.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: harness PROFILES SYMBOLS OUTPUT\n";
    return 2;
  }
  try {
    const symbolicate::Symbolicator symbolicator({.symbols = {argv[2]}});
    const symbolicate::Report report =
        symbolicator.run({.inputs = {argv[1]}, .output = argv[3], .gates = {.min_coverage = 50}});

    for (const auto& profile : report.profiles) {
      std::cout << (profile.member.empty() ? profile.input : profile.member) << ": "
                << to_string(profile.status) << ' ' << profile.error << '\n';
    }
    for (const auto& module : report.modules) {
      std::cout << module.name << ": " << to_string(module.status) << '\n';
    }
    std::cout << report.coverage << "% of frames have a name\n";
    return exit_code(report);
  } catch (const symbolicate::Error& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
