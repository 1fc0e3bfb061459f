// The one file that includes CLI11.
#include "cli/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <map>

#include "base/os/console.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/console.h"

namespace symbolicate::cli {
namespace {

constexpr const char* default_command = "run";

struct Entry {
  const char* summary;
  Registration::Make make;
};

std::map<std::string, Entry>& commands() {
  static std::map<std::string, Entry> registered;
  return registered;
}

std::string overview() {
  std::string text =
      "Turns raw-address profiles into profiles that people can read.\n\n"
      "Usage: symbolicate [run] INPUT... [-s SYMBOLS] [-o OUT] [OPTIONS]\n"
      "       symbolicate COMMAND [--help] ...\n"
      "       symbolicate --version\n\nCommands:\n";
  for (const auto& [name, entry] : commands()) {
    text += fmt::format("  {:<11} {}\n", name, entry.summary);
  }
  return text + "\n";
}

}  // namespace

Registration::Registration(const char* name, const char* summary, Make make) {
  commands().emplace(name, Entry{summary, make});
}

int run_command_line(std::vector<std::string> words) {
  if (words.size() == 1 && words.front() == "--version") {
    print(fmt::format("symbolicate {}\n", version()));
    return 0;
  }
  const bool is_named = !words.empty() && commands().contains(words.front());
  const std::string name = is_named ? words.front() : default_command;
  words.erase(words.begin(), words.begin() + (is_named ? 1 : 0));

  const Entry& entry = commands().at(name);
  const std::unique_ptr<Command> command = entry.make();
  CLI::App app(entry.summary, "symbolicate " + name);
  app.allow_windows_style_options(false);  // Else "/tmp" would be a flag there.
  app.get_formatter()->column_width(34);
  Arguments arguments(app);
  command->declare(arguments);
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    print((is_named ? "" : overview()) + app.help());
    return 0;
  } catch (const CLI::ParseError& error) {
    throw UsageError(
        fmt::format("{}; see `symbolicate {}--help`", error.what(), is_named ? name + " " : ""));
  }
  arguments.expand_paths();
  return command->run();
}

void Arguments::expand_paths() const {
  for (std::string* path : paths_) {
    const std::vector<std::string> matches = expand_wildcards(*path);
    if (matches.size() > 1) {
      throw UsageError(
          fmt::format("{}: matches {} files, and there is room for one; name their folder", *path,
                      matches.size()));
    }
    *path = matches.front();
  }
  for (std::vector<std::string>* list : path_lists_) {
    for (const std::string& path : std::exchange(*list, {})) {
      std::ranges::move(expand_wildcards(path), std::back_inserter(*list));
    }
  }
}

void Arguments::option(const std::string& names, const std::string& value_name,
                       const std::function<void(const std::string&)>& take,
                       const std::string& help) {
  app_.add_option_function(names, take, help)->type_name(value_name)->group(group_)->take_last();
}

void Arguments::flag(const std::string& names, bool& value, const std::string& help) {
  app_.add_flag_callback(names, [&value] { value = true; }, help)->group(group_);
}

void Arguments::negative_flag(const std::string& names, bool& value, const std::string& help) {
  app_.add_flag_callback(names, [&value] { value = false; }, help)->group(group_);
}

void Arguments::text(const std::string& names, const std::string& value_name, std::string& value,
                     const std::string& help) {
  option(names, value_name, [&value](const std::string& given) { value = given; }, help);
}

void Arguments::texts(const std::string& names, const std::string& value_name,
                      std::vector<std::string>& values, const std::string& help) {
  app_.add_option(names, values, help)
      ->type_name(value_name)
      ->group(group_)
      ->allow_extra_args(false);
}

void Arguments::pair(const std::string& names, const std::string& value_names,
                     const std::function<void(const std::string&, const std::string&)>& take,
                     const std::string& help) {
  const auto take_both = [take](const CLI::results_t& given) {
    take(given.at(0), given.at(1));
    return true;
  };
  app_.add_option(names, CLI::callback_t(take_both), help)
      ->type_size(2)
      ->type_name(value_names)
      ->group(group_);
}

void Arguments::text_pair(const std::string& names, const std::string& value_names,
                          std::optional<std::pair<std::string, std::string>>& value,
                          const std::string& help) {
  const auto take = [&value](const std::string& first, const std::string& second) {
    value.emplace(first, second);
  };
  pair(names, value_names, take, help);
}

void Arguments::real_pair(const std::string& names, const std::string& value_names,
                          std::optional<std::pair<double, double>>& value,
                          const std::string& help) {
  const auto take = [=, &value](const std::string& first, const std::string& second) {
    const auto start = parse_real(first), end = parse_real(second);
    if (!start || !end) {
      throw UsageError(fmt::format("{}: \"{}\" is no number", names, start ? second : first));
    }
    value.emplace(*start, *end);
  };
  pair(names, value_names, take, help);
}

void Arguments::choice(const std::string& names, const std::vector<std::string>& choices,
                       std::function<void(std::size_t)> chosen, const std::string& help) {
  const std::string all = CLI::detail::join(choices, "|");
  const auto take = [=, chosen = std::move(chosen)](const std::string& given) {
    const auto match = std::ranges::find(choices, to_lower(given));
    if (match == choices.end()) {
      throw UsageError(fmt::format("{}: \"{}\" is none of {}", names, given, all));
    }
    chosen(static_cast<std::size_t>(match - choices.begin()));
  };
  option(names, all, take, help);
}

void Arguments::integer(const std::string& names, unsigned& value, unsigned least, unsigned most,
                        const std::string& help) {
  const auto take = [=, &value](const std::string& given) {
    const auto number = parse_decimal(given);
    if (!number || *number < least || *number > most) {
      throw UsageError(
          fmt::format("{}: \"{}\" is no whole number from {} to {}", names, given, least, most));
    }
    value = static_cast<unsigned>(*number);
  };
  option(names, "N", take, help);
}

void Arguments::real(const std::string& names, const std::string& value_name,
                     std::optional<double>& value, double least, double most,
                     const std::string& help) {
  const auto take = [=, &value](const std::string& given) {
    const bool has_sign = value_name == "PERCENT" && given.ends_with('%');
    value = parse_real(given.substr(0, given.size() - (has_sign ? 1 : 0)));
    if (!value || *value < least || *value > most) {
      throw UsageError(
          fmt::format("{}: \"{}\" is no number from {} to {}", names, given, least, most));
    }
  };
  option(names, value_name, take, help);
}

void Arguments::size(const std::string& names, std::uint64_t& value, const std::string& help) {
  const auto take = [=, &value](const std::string& given) {
    const std::size_t unit =
        given.empty() ? 0 : std::string("KMGT").find(to_upper(given).back()) + 1;
    const auto number = parse_decimal(given.substr(0, given.size() - (unit > 0 ? 1 : 0)));
    if (!number || *number > ~std::uint64_t{0} >> (10 * unit)) {
      throw UsageError(fmt::format("{}: \"{}\" is no size, such as 4096 or 20G", names, given));
    }
    value = *number << (10 * unit);
  };
  option(names, "SIZE", take, help);
}

void Arguments::positional(const std::string& name, std::string& value, Need need,
                           const std::string& help) {
  app_.add_option(name, value, help)->type_name("")->required(need == Need::required);
}

void Arguments::positionals(const std::string& name, std::vector<std::string>& values, Need need,
                            const std::string& help) {
  app_.add_option(name, values, help)->type_name("")->required(need == Need::required);
}

}  // namespace symbolicate::cli
