#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "symbolicate/symbolicator.h"

namespace CLI {
class App;
}

namespace symbolicate::cli {

/// Declares a subcommand's arguments, each bound to a variable that must outlive the parse. Names
/// are "-o,--output" for an option and "INPUT" for a positional argument. It stands between the
/// subcommands and CLI11, whose header takes seconds to compile and whose numbers are lax.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  /// Sets the heading under which the help lists the options that follow.
  void group(std::string heading) { group_ = std::move(heading); }

  void flag(const std::string& names, bool& value, const std::string& help);
  /// A flag that turns off what is on by default.
  void negative_flag(const std::string& names, bool& value, const std::string& help);
  void text(const std::string& names, const std::string& value_name, std::string& value,
            const std::string& help);
  /// Repeatable, with one value each time.
  void texts(const std::string& names, const std::string& value_name,
             std::vector<std::string>& values, const std::string& help);
  void text_pair(const std::string& names, const std::string& value_names,
                 std::optional<std::pair<std::string, std::string>>& value,
                 const std::string& help);
  void real_pair(const std::string& names, const std::string& value_names,
                 std::optional<std::pair<double, double>>& value, const std::string& help);
  /// One of `choices`; `chosen` gets its index.
  void choice(const std::string& names, const std::vector<std::string>& choices,
              std::function<void(std::size_t)> chosen, const std::string& help);
  void integer(const std::string& names, unsigned& value, unsigned least, unsigned most,
               const std::string& help);
  void real(const std::string& names, const std::string& value_name, std::optional<double>& value,
            double least, double most, const std::string& help);
  /// A number of bytes, with an optional K, M, G or T.
  void size(const std::string& names, std::uint64_t& value, const std::string& help);

  enum class Need { required, optional };
  void positional(const std::string& name, std::string& value, Need need, const std::string& help);
  void positionals(const std::string& name, std::vector<std::string>& values, Need need,
                   const std::string& help);

  /// Marks the values of an argument as paths, which on Windows may hold wildcards. A pattern
  /// such as that of `--focus` must never be taken for one.
  void names_files(std::string& value) { paths_.push_back(&value); }
  void names_files(std::vector<std::string>& values) { path_lists_.push_back(&values); }
  /// After the parse.
  void expand_paths() const;

 private:
  void option(const std::string& names, const std::string& value_name,
              const std::function<void(const std::string&)>& take, const std::string& help);

  void pair(const std::string& names, const std::string& value_names,
            const std::function<void(const std::string&, const std::string&)>& take,
            const std::string& help);

  CLI::App& app_;
  std::string group_ = "Options";
  std::vector<std::string*> paths_;
  std::vector<std::vector<std::string>*> path_lists_;
};

/// A subcommand: flags in, a library call, text out.
class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Arguments& arguments) = 0;
  /// Returns the exit code. A UsageError exits with 2, and any other exception with 1.
  virtual int run() = 0;
};

/// Adds a subcommand to the program, when defined at namespace scope in that command's file.
struct Registration {
  using Make = std::unique_ptr<Command> (*)();
  Registration(const char* name, const char* summary, Make make);
};

template <typename Concrete>
std::unique_ptr<Command> make_command() {
  return std::make_unique<Concrete>();
}

}  // namespace symbolicate::cli
