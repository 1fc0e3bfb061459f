#include "fetch/remote/network.h"

#include "model/identity.h"

namespace symbolicate {
namespace {

std::optional<Cache> cache_of(const Options& options) {
  const std::string directory = options.cache ? Cache::directory_of(options) : "";
  return directory.empty() ? std::nullopt : std::optional(Cache(directory));
}

}  // namespace

Network::Network(const SymbolContext& run) : context(run), cache(cache_of(run.options)) {}

void Network::wait_for(const std::function<void()>& exchange) {
  waiting_.acquire();
  const auto leave = [](auto* waiting) { waiting->release(); };
  const std::unique_ptr<decltype(waiting_), decltype(leave)> place(&waiting_, leave);
  context.budget.while_waiting(exchange);
}

void Network::note_served(const ModuleId& module, const std::string& source) {
  const std::scoped_lock lock(mutex_);
  served_.emplace(module_key(module), source);
}

bool Network::was_served(const ModuleId& module, const std::string& source) {
  const std::scoped_lock lock(mutex_);
  return served_.contains({module_key(module), source});
}

void Network::keep(std::unique_ptr<Scratch> download) {
  const std::scoped_lock lock(mutex_);
  kept_.push_back(std::move(download));
}

bool is_worth_asking_for(const ModuleId& module) {
  const bool is_jitted = module.name.starts_with("jitted-") && module.name.ends_with(".so");
  return !is_jitted && !(module.debug_id.empty() && module.code_id.empty());
}

}  // namespace symbolicate
