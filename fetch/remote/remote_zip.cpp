#include <mutex>

#include "base/bytes/inflate.h"
#include "base/bytes/zip_reader.h"
#include "base/errors.h"
#include "base/text.h"
#include "fetch/local/local_sources.h"
#include "fetch/remote/download.h"
#include "fetch/remote/remote.h"
#include "fetch/remote/sources.h"

namespace symbolicate {
namespace {

/// A zip has no id of its own, so its URL's checksum stands in.
std::string cache_entry_of(const std::string& url) {
  const std::string id = to_upper(to_hex(update_crc32(0, url)).substr(2));
  return "symbols.zip/" + id + "/symbols.zip";
}

class RemoteZip final : public SymbolSource {
 public:
  RemoteZip(std::string url, std::shared_ptr<Network> network)
      : url_(std::move(url)), network_(std::move(network)) {}

  std::string name() const override { return public_url(url_); }

  SearchResult find(const Wanted& wanted) const override {
    {
      const std::scoped_lock lock(mutex_);
      if (!zip_ && !failure_) {
        open();
      }
    }
    SearchResult result = zip_ ? zip_->find(wanted) : Miss{};
    if (auto* found = std::get_if<Found>(&result)) {
      found->warnings.insert(found->warnings.end(), warnings_.begin(), warnings_.end());
    } else if (failure_) {
      return *failure_;
    }
    return result;
  }

 private:
  /// The zip behind a URL can change, so the server is asked whether the cached copy still holds.
  /// If it cannot tell us, that copy serves the modules whose ids it has.
  void open() const {
    const auto& cache = network_->cache;
    const std::string entry = cache_entry_of(url_);
    const bool is_cached = cache && is_regular_file(cache->path_of(entry));
    const bool is_sound = is_cached && damage_of(file_on_disk(cache->path_of(entry))).empty();
    try {
      if (network_->context.options.offline) {
        failure_ =
            Miss{ModuleStatus::missing, "not asked, because of the option `offline` (--offline)"};
      } else {
        download(entry, is_sound ? cache->use(entry).etag : "");
      }
    } catch (const Unreachable& error) {
      failure_ = Miss{ModuleStatus::unreachable, error.what()};
    } catch (const Error&) {
      rethrow_if_fatal();
      failure_ = Miss{ModuleStatus::corrupt, describe_failure()};
    }
    if (!zip_ && is_sound) {
      cache->use(entry);
      use(file_on_disk(cache->path_of(entry)));
    }
  }

  void download(const std::string& entry, const std::string& known_etag) const {
    HttpClient client(network_->context.options);
    Download download(
        *network_, client,
        {.url = url_, .activity = std::string(base_name(name())), .known_etag = known_etag});
    const HttpReply& reply = download.reply();
    if (reply.status == 200) {
      if (const std::string damage = damage_of(download.file()); !damage.empty()) {
        throw Error(damage);
      }
      if (auto warning = download.publish(entry, {name(), reply.etag})) {
        warnings_.push_back(std::move(*warning));
      }
      use(download.file());
    } else if (reply.status != 304 || known_etag.empty()) {
      failure_ = miss_of_status(reply.status);
    }
  }

  /// Empty for a whole zip.
  std::string damage_of(const FileRef& file) const {
    try {
      return list_zip(file, network_->context.options.max_unpacked_bytes).truncation;
    } catch (const Error& error) {
      rethrow_if_fatal();
      return error.what();
    }
  }

  void use(FileRef file) const {
    file.location = name();
    zip_ = zip_source(name(), std::move(file), network_->context);
  }

  std::string url_;
  std::shared_ptr<Network> network_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<SymbolSource> zip_;
  mutable std::optional<Miss> failure_;
  mutable std::vector<Warning> warnings_;
};

}  // namespace

std::unique_ptr<SymbolSource> remote_zip_source(std::string url, std::shared_ptr<Network> network) {
  return std::make_unique<RemoteZip>(std::move(url), std::move(network));
}

}  // namespace symbolicate
