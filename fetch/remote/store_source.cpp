#include <algorithm>
#include <array>

#include "base/errors.h"
#include "base/text.h"
#include "fetch/remote/download.h"
#include "fetch/remote/remote.h"
#include "fetch/remote/sources.h"
#include "fetch/remote/url.h"
#include "formats/symbols/symbol_store.h"

namespace symbolicate {
namespace {

HttpRequest request_for(const std::string& url, const StoreFile& file, const std::string& name) {
  return {.url = join_url(url, encode_path(file.url_path)), .activity = name};
}

/// Whether this is a Breakpad file whose last line, and so perhaps a name, is unfinished.
bool ends_within_a_record(const std::string& path) {
  const File file = File::open_regular(path);
  std::array<char, 6> start{};
  std::array<char, 1> last{};
  return std::string_view(start.data(), file.read_at(0, start)) == "MODULE" &&
         file.read_at(file.size() - 1, last) == 1 && last[0] != '\n';
}

class StoreSource final : public SymbolSource {
 public:
  StoreSource(StoreKind kind, std::string url, std::shared_ptr<HttpClient> client,
              std::shared_ptr<Network> network)
      : kind_(kind),
        url_(std::move(url)),
        client_(std::move(client)),
        network_(std::move(network)) {}

  std::string name() const override { return public_url(url_); }

  SearchResult find(const Wanted& wanted) const override {
    const ModuleId& module = wanted.module;
    const auto files = files_in_store(kind_, module, wanted.need);
    // The search goes on past a bare symbol table from the cache, but not to fetch it again.
    if (files.empty() || !is_worth_asking_for(module) ||
        (wanted.need == Need::symbols && network_->was_served(module, name()))) {
      return Miss{};
    }
    if (network_->context.options.offline) {
      return Miss{ModuleStatus::missing, "not asked, because of the option `offline` (--offline)"};
    }
    std::optional<Miss> miss;
    for (const StoreFile& file : files) {
      auto result = fetch(file, wanted);
      const auto* failed = std::get_if<Miss>(&result);
      if (failed == nullptr) {
        return result;
      }
      if (!miss || (miss->status == ModuleStatus::missing && failed->status != miss->status)) {
        miss = *failed;
      }
    }
    return *miss;
  }

 private:
  SearchResult fetch(const StoreFile& file, const Wanted& wanted) const {
    const ModuleId& module = wanted.module;
    HttpRequest request = request_for(url_, file, module.debug_name);
    request.as_symsrv = kind_ == StoreKind::symsrv;
    Download download(*network_, *client_, request);
    const HttpReply& reply = download.reply();
    if (reply.status != 200) {
      return miss_of_status(reply.status);
    }
    if (!reply.is_whole && ends_within_a_record(reply.path)) {
      throw Unreachable("the download was cut short");
    }
    auto result = open_symbol_file(download.file(), module, network_->context, wanted.need);
    if (auto* found = std::get_if<Found>(&result); found == nullptr) {
      auto& reason = std::get<Miss>(result).reason;
      reason = reason.empty() ? "the answer is no symbol file" : reason;
    } else if (!found->verified) {
      download.keep();
    } else if (auto warning = download.publish(file.entry, {name()})) {
      found->warnings.push_back(std::move(*warning));
    } else if (network_->cache) {
      network_->context.store->note_move(found->table, file_on_disk(reply.path), module);
    }
    return result;
  }

  StoreKind kind_;
  std::string url_;
  std::shared_ptr<HttpClient> client_;
  std::shared_ptr<Network> network_;
};

}  // namespace

std::unique_ptr<SymbolSource> store_source(StoreKind kind, std::string url,
                                           std::shared_ptr<HttpClient> client,
                                           std::shared_ptr<Network> network) {
  return std::make_unique<StoreSource>(kind, std::move(url), std::move(client), std::move(network));
}

std::optional<std::string> fetch_debug_file(const std::string& build_id,
                                            std::span<const DebuginfodServer> servers,
                                            Network& network) {
  const auto files = files_in_store(StoreKind::debuginfod, {.code_id = build_id}, Need::symbols);
  if (files.empty()) {
    return std::nullopt;
  }
  const auto is_the_one = [&](const FileRef& file) {
    return std::ranges::any_of(identify_symbol_file(file, network.context), [&](const auto& id) {
      return equals_ignoring_case(id.code_id, build_id);
    });
  };
  const StoreFile& file = files.front();
  if (network.cache) {
    const std::string path = network.cache->path_of(file.entry);
    if (is_regular_file(path) && is_the_one(file_on_disk(path))) {
      network.cache->use(file.entry);
      return path;
    }
  }
  for (const auto& server : servers) {
    try {
      Download download(network, *server.client, request_for(server.url, file, build_id));
      if (download.reply().status == 200 && is_the_one(download.file())) {
        download.publish(file.entry, {public_url(server.url)});
        return download.reply().path;
      }
    } catch (const Error&) {
      rethrow_if_fatal();  // If no server has it, the file that refers to it says what is lost.
    }
  }
  return std::nullopt;
}

}  // namespace symbolicate
