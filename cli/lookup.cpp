#include <fmt/core.h>

#include "base/bytes/file.h"
#include "base/bytes/text_stream.h"
#include "base/errors.h"
#include "base/json/emit.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/shared_flags.h"

namespace symbolicate::cli {
namespace {

std::uint64_t parse_address(std::string_view word) {
  if (const auto address = parse_hex(word)) {
    return *address;
  }
  throw UsageError(fmt::format("\"{:.80}\" is not a hex address", word));
}

std::vector<std::uint64_t> read_addresses() {
  constexpr std::uint64_t unlimited = ~std::uint64_t{0};
  const auto text =
      remove_byte_order_mark(unpack(stream_of(File::standard_input()), unlimited), unlimited);
  std::vector<std::uint64_t> addresses;
  for (LineReader lines(*text.stream); const auto line = lines.next();) {
    for (std::string_view rest = trim(*line); !rest.empty(); rest = trim(rest)) {
      addresses.push_back(parse_address(take_until(rest, ' ')));
    }
  }
  return addresses;
}

void write_json(std::uint64_t address, std::span<const Frame> frames, Sink& out) {
  out.write(R"({"address": ")");
  out.write(to_hex(address));
  out.write(R"(", "frames": [)");
  for (const Frame& frame : frames) {
    out.write(&frame == frames.data() ? R"({"function": )" : R"(, {"function": )");
    json::emit_string(out, frame.function);
    out.write(R"(, "file": )");
    frame.file.empty() ? out.write("null") : json::emit_string(out, frame.file);
    out.write(R"(, "line": )");
    frame.line == 0 ? out.write("null") : json::emit_integer(out, frame.line);
    out.put('}');
  }
  out.write("]}\n");
}

void write_text(std::uint64_t address, std::span<const Frame> frames, Sink& out) {
  const std::string label = to_hex(address);
  out.write(frames.empty() ? label + " (no symbol)\n" : label);
  for (const Frame& frame : frames) {
    out.write(&frame == frames.data() ? " " : std::string(label.size(), ' ') + " inlined into ");
    out.write(printable(frame.function));
    out.write(frame.file.empty() ? "" : " at " + printable(frame.file));
    out.write(frame.file.empty() || frame.line == 0 ? "\n" : fmt::format(":{}\n", frame.line));
  }
}

class Lookup final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("MODULE", module_, Arguments::Need::required,
                         "A symbol file, binary or APK; or NAME/DEBUG_ID, to find in the sources");
    arguments.positionals("ADDRESS", words_, Arguments::Need::optional,
                          "Module-relative, in hex (default: from standard input)");
    arguments.text("--id", "DEBUG_ID", id_, "Picks the slice or member, and is checked");
    arguments.flag("--json", json_, "Print a line of JSON for each address");
    declare_sources(arguments, options_);
  }

  int run() override {
    std::vector<std::uint64_t> addresses;
    std::ranges::transform(words_, std::back_inserter(addresses), parse_address);
    const Module module = open();
    if (words_.empty()) {
      addresses = with_context("standard input", read_addresses);
    }
    const File output = File::standard_output();
    FileSink out(output);
    module.lookup(addresses, [&](std::size_t index, std::span<const Frame> frames) {
      (json_ ? write_json : write_text)(addresses[index], frames, out);
    });
    out.finish();

    const ModuleReport report = module.report();
    if (report.status == ModuleStatus::unverified) {
      print_message(
          fmt::format("warning: {}: unverified: it may be of another build", report.file));
    }
    for (const Warning& warning : report.warnings) {
      print_message(fmt::format("warning: {}: {}", report.file, warning.message));
    }
    return 0;
  }

 private:
  [[nodiscard]] Module open() const {
    constexpr std::size_t least_id_size = 32;
    const Symbolicator symbolicator(options_);
    std::string_view id = module_;
    const std::string name(take_until(id, '/'));
    if (!path_exists(module_) && id.size() >= least_id_size && !contains(id, "/")) {
      return symbolicator.open({.debug_name = name, .debug_id = std::string(id)});
    }
    return symbolicator.open_file(module_, id_);
  }

  std::string module_;
  std::vector<std::string> words_;
  std::string id_;
  bool json_ = false;
  Options options_;
};

const Registration lookup_registration("lookup", "Name addresses in one module",
                                       make_command<Lookup>);

}  // namespace
}  // namespace symbolicate::cli
