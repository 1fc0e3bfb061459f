#include <fmt/core.h>

#include "base/bytes/file.h"
#include "fetch/local/local_sources.h"
#include "model/identity.h"
#include "symbolicate/symbolicator.h"
#include "symbolicator/session.h"

namespace symbolicate {

struct Module::State {
  explicit State(const Symbolicator& symbolicator) : session(symbolicator) {}

  mutable Session session;
  Located located;
};

Module::Module(std::shared_ptr<const State> state) : state_(std::move(state)) {}

void Module::lookup(std::span<const std::uint64_t> addresses,
                    const std::function<void(std::size_t, std::span<const Frame>)>& visit) const {
  std::vector<std::uint64_t> sorted(addresses.begin(), addresses.end());
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  const Symbols symbols = state_->located.table->lookup(sorted);

  std::vector<Frame> frames;
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    const Symbol* const symbol = symbols.find(addresses[index]);
    const auto found =
        symbol != nullptr ? symbols.frames_of(*symbol) : std::span<const SymbolFrame>();
    frames.resize(std::max(frames.size(), found.size()));  // Never fewer, to reuse their strings.
    for (std::size_t level = 0; level < found.size(); ++level) {
      frames[level].function = symbols.strings[found[level].function];
      frames[level].file = symbols.strings.or_empty(found[level].file);
      frames[level].line = found[level].line;
    }
    visit(index, std::span(frames).first(found.size()));
  }
}

std::vector<std::vector<Frame>> Module::lookup(std::span<const std::uint64_t> addresses) const {
  std::vector<std::vector<Frame>> answers;
  answers.reserve(addresses.size());
  lookup(addresses, [&](std::size_t, std::span<const Frame> frames) {
    answers.emplace_back(frames.begin(), frames.end());
  });
  return answers;
}

ModuleReport Module::report() const {
  ModuleReport report = state_->located.report;
  std::ranges::copy(state_->located.table->warnings(), std::back_inserter(report.warnings));
  return report;
}

Module Symbolicator::open(const ModuleId& module) const {
  auto state = std::make_shared<Module::State>(*this);
  const ModuleId wanted = normal_module_id(module);
  if (wanted.debug_id.empty() && !module.debug_id.empty()) {
    throw UsageError(module.debug_id + ": not a debug id");
  }
  state->located = state->session.search.locate({wanted, {}, {&wanted, 1}});
  if (const ModuleReport& report = state->located.report; !state->located.table) {
    std::string message =
        fmt::format("{}/{}: {}", report.name, report.debug_id, to_string(report.status));
    for (const Attempt& attempt : report.tried) {
      message += fmt::format("; {}: {}", attempt.source, attempt.outcome);
    }
    throw Error(message);
  }
  return Module(std::move(state));
}

Module Symbolicator::open_file(const std::string& path, const std::string& debug_id) const {
  const ModuleId wanted{.debug_id = normal_debug_id(debug_id)};
  if (wanted.debug_id.empty() && !debug_id.empty()) {
    throw UsageError(debug_id + ": not a debug id");
  }
  if (!path_exists(path)) {
    throw UsageError(path + ": no such file or directory");
  }
  auto state = std::make_shared<Module::State>(*this);
  const SearchResult result = local_source(path, state->session.context)->find({wanted});
  if (const auto* const miss = std::get_if<Miss>(&result)) {
    throw Error(fmt::format("{}: {}: {}", path, to_string(miss->status), miss->reason));
  }
  const auto& found = std::get<Found>(result);
  const ModuleId& id = found.table->info().id;
  // With no id to check, the file is the module.
  const bool verified = found.verified || debug_id.empty();
  state->located = {
      found.table,
      {id.debug_name, id.debug_id, verified ? ModuleStatus::resolved : ModuleStatus::unverified,
       path, found.file}};
  return Module(std::move(state));
}

}  // namespace symbolicate
