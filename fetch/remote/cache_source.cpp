#include "fetch/remote/sources.h"

namespace symbolicate {
namespace {

class CacheSource final : public SymbolSource {
 public:
  explicit CacheSource(std::shared_ptr<Network> network) : network_(std::move(network)) {}

  std::string name() const override { return network_->cache->directory(); }

  SearchResult find(const Wanted& wanted) const override {
    SearchResult best = Miss{};  // Without a reason, since no user asked for the cache by name.
    for (const auto kind : {StoreKind::breakpad, StoreKind::symsrv, StoreKind::debuginfod}) {
      for (const StoreFile& file : files_in_store(kind, wanted.module, wanted.need)) {
        const auto result = open(file.entry, wanted);
        const Found* found = result ? std::get_if<Found>(&*result) : nullptr;
        if (found != nullptr && found->fulfils(wanted.need)) {
          return *found;
        }
        if (result && !std::holds_alternative<Found>(best)) {
          best = *result;
        }
      }
    }
    return best;
  }

 private:
  std::optional<SearchResult> open(const std::string& entry, const Wanted& wanted) const {
    const std::string path = network_->cache->path_of(entry);
    if (!is_regular_file(path)) {
      return std::nullopt;
    }
    const Receipt receipt = network_->cache->use(entry);
    auto result =
        open_symbol_file(file_on_disk(path), wanted.module, network_->context, wanted.need);
    if (const auto* found = std::get_if<Found>(&result)) {
      if (!found->fulfils(wanted.need)) {
        network_->note_served(wanted.module, receipt.source);
      }
    } else if (!is_regular_file(path)) {
      return std::nullopt;  // Another process has just evicted it.
    }
    return result;
  }

  std::shared_ptr<Network> network_;
};

}  // namespace

std::unique_ptr<SymbolSource> cache_source(std::shared_ptr<Network> network) {
  return std::make_unique<CacheSource>(std::move(network));
}

}  // namespace symbolicate
