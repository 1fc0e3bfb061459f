#include <fmt/core.h>

#include "base/bytes/file.h"
#include "fetch/local/local_sources.h"
#include "model/identity.h"
#include "symbolicate/symbolicator.h"
#include "symbolicator/lookups/lookups.h"
#include "symbolicator/session.h"

namespace symbolicate {
namespace {

std::string describe_search(const ModuleReport& report) {
  std::string text =
      fmt::format("{}/{}: {}", report.name, report.debug_id, to_string(report.status));
  for (const Attempt& attempt : report.tried) {
    text += fmt::format("; {}: {}", attempt.source, attempt.outcome);
  }
  return text;
}

}  // namespace

struct Module::State {
  State(std::unique_ptr<Session> its_session, Located located)
      : session(std::move(its_session)),
        report(std::move(located.report)),
        lookups(std::move(located.table)) {}

  std::unique_ptr<Session> session;
  ModuleReport report;
  Lookups lookups;
};

Module::Module(std::shared_ptr<const State> state) : state_(std::move(state)) {}

void Module::lookup_details(std::span<const std::uint64_t> addresses,
                            const Lookups::Visit& visit) const {
  state_->lookups.run(addresses, visit);
}

void Module::lookup(std::span<const std::uint64_t> addresses,
                    const std::function<void(std::size_t, std::span<const Frame>)>& visit) const {
  std::vector<Frame> frames;
  lookup_details(addresses, [&](std::size_t index, std::span<const DetailedFrame> found) {
    frames.resize(std::max(frames.size(), found.size()));  // Never fewer, to reuse their strings.
    std::ranges::copy(found, frames.begin());
    visit(index, std::span(frames).first(found.size()));
  });
}

std::vector<std::vector<Frame>> Module::lookup(std::span<const std::uint64_t> addresses) const {
  std::vector<std::vector<Frame>> answers;
  answers.reserve(addresses.size());
  lookup(addresses, [&](std::size_t, std::span<const Frame> frames) {
    answers.emplace_back(frames.begin(), frames.end());
  });
  return answers;
}

std::optional<std::uint64_t> Module::base_address() const {
  return state_->lookups.table().info().base_address;
}

ModuleReport Module::report() const {
  ModuleReport report = state_->report;
  std::ranges::copy(state_->lookups.table().warnings(), std::back_inserter(report.warnings));
  return report;
}

Module Symbolicator::open(const ModuleId& module) const {
  auto session = std::make_unique<Session>(*this);
  std::string failure;
  bool was_unreachable = false;
  for (const ModuleId& wanted : readings_of(module)) {
    if (Located located = session->search.locate({wanted, {}, {&wanted, 1}}); located.table) {
      return Module(std::make_shared<Module::State>(std::move(session), std::move(located)));
    } else if (failure.empty()) {
      failure = describe_search(located.report);
      was_unreachable = located.report.status == ModuleStatus::unreachable;
    }
  }
  if (was_unreachable) {
    throw NetworkError(failure);
  }
  throw Error(failure);
}

Module Symbolicator::open_file(const std::string& path, const std::string& debug_id) const {
  const std::vector<ModuleId> readings = readings_of({.debug_id = debug_id});
  if (!path_exists(path)) {
    throw UsageError(path + ": no such file or directory");
  }
  auto session = std::make_unique<Session>(*this);
  const auto source = local_source(path, session->context);
  std::string failure;
  for (const ModuleId& wanted : readings) {
    const SearchResult result = source->find({wanted});
    if (const auto* const found = std::get_if<Found>(&result)) {
      const ModuleId& id = found->table->info().id;
      // With no id to check, the file is the module.
      const auto status =
          found->verified || debug_id.empty() ? ModuleStatus::resolved : ModuleStatus::unverified;
      return Module(std::make_shared<Module::State>(
          std::move(session),
          Located{found->table, {id.debug_name, id.debug_id, status, path, found->file}}));
    }
    if (const Miss& miss = std::get<Miss>(result); failure.empty()) {
      failure = fmt::format("{}: {}: {}", path, to_string(miss.status), miss.reason);
    }
  }
  throw Error(failure);
}

}  // namespace symbolicate
