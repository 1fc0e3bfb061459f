#include <algorithm>
#include <array>
#include <deque>
#include <limits>
#include <unordered_map>

#include "fetch/remote/api_client.h"
#include "fetch/remote/remote.h"
#include "fetch/remote/sources.h"

namespace symbolicate {
namespace {

/// A module that a server knows. Each address is asked about once.
class ApiTable final : public SymbolTable {
 public:
  ApiTable(const ModuleId& module, std::shared_ptr<ApiClient> client,
           std::shared_ptr<Network> network)
      : info_{.id = module,
              // The API does not tell what its answers come from, and they end the search.
              .has_debug_info = true,
              // It grows with every lookup, so no budget can hold it.
              .memory_bytes = std::numeric_limits<std::uint64_t>::max()},
        client_(std::move(client)),
        network_(std::move(network)) {}

  const SymbolTableInfo& info() const override { return info_; }

  Symbols lookup(std::span<const std::uint64_t> addresses) const override {
    const std::scoped_lock lock(mutex_);
    if (const auto miss = learn(addresses)) {
      throw Unreachable(miss->reason);
    }
    Symbols symbols;
    for (const auto address : addresses) {
      const Symbols& answer = *answer_of_.at(address);
      if (const Symbol* symbol = answer.find(address)) {
        symbols.add_from(answer, *symbol, address);
      }
    }
    return symbols;
  }

  /// Asks about those addresses that have not been answered yet.
  std::optional<Miss> learn(std::span<const std::uint64_t> addresses) const {
    std::vector<std::uint64_t> unknown;
    std::ranges::copy_if(addresses, std::back_inserter(unknown),
                         [&](std::uint64_t address) { return !answer_of_.contains(address); });
    for (std::span<const std::uint64_t> rest = unknown; !rest.empty();) {
      const auto part = rest.first(std::min(rest.size(), ApiClient::max_addresses));
      rest = rest.subspan(part.size());
      ApiAnswer answer;
      network_->wait_for([&] { answer = client_->ask({&info_.id, part}); });
      if (const auto* miss = std::get_if<Miss>(&answer)) {
        return *miss;
      }
      answers_.push_back(std::get<Symbols>(std::move(answer)));
      for (const auto address : part) {
        answer_of_[address] = &answers_.back();
      }
    }
    return std::nullopt;
  }

 private:
  SymbolTableInfo info_;
  std::shared_ptr<ApiClient> client_;
  std::shared_ptr<Network> network_;
  mutable std::mutex mutex_;
  mutable std::deque<Symbols> answers_;
  mutable std::unordered_map<std::uint64_t, const Symbols*> answer_of_;
};

class ApiSource final : public SymbolSource {
 public:
  ApiSource(const std::string& url, std::shared_ptr<Network> network)
      : name_(public_url(url)),
        client_(std::make_shared<ApiClient>(url, network->context.options)),
        network_(std::move(network)) {}

  std::string name() const override { return name_; }

  SearchResult find(const Wanted& wanted) const override {
    const ModuleId& module = wanted.module;
    // "[vdso]" and "[kernel.kallsyms]" are no files that anyone could have uploaded.
    if (wanted.need == Need::binary || !is_worth_asking_for(module) || module.debug_id.empty() ||
        !is_safe_file_name(module.debug_name) || module.debug_name.starts_with('[')) {
      return Miss{};
    }
    if (network_->context.options.offline) {
      return Miss{ModuleStatus::missing, "not asked, because of the option `offline` (--offline)"};
    }
    // A server says whether it has a module only when asked about an address in it.
    constexpr std::array<std::uint64_t, 1> any_address{0};
    auto table = std::make_shared<ApiTable>(module, client_, network_);
    if (auto miss = table->learn(wanted.addresses.empty() ? any_address : wanted.addresses)) {
      return *miss;
    }
    return Found{.table = std::move(table), .verified = true};
  }

 private:
  std::string name_;
  std::shared_ptr<ApiClient> client_;
  std::shared_ptr<Network> network_;
};

}  // namespace

std::unique_ptr<SymbolSource> api_source(const std::string& url, std::shared_ptr<Network> network) {
  return std::make_unique<ApiSource>(url, std::move(network));
}

}  // namespace symbolicate
