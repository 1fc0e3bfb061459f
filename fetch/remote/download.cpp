#include "fetch/remote/download.h"

#include "fetch/remote/remote.h"

namespace symbolicate {

Download::Download(Network& network, HttpClient& client, const HttpRequest& request)
    : network_(network), name_(request.activity), location_(public_url(request.url)) {
  if (network.cache && !network.context.options.offline) {
    try {
      fetch(client, request, network.cache->directory());
      return;
    } catch (const Unreachable&) {
      throw;
    } catch (const BadBody&) {
      throw;
    } catch (const Error& error) {  // The cache is read-only, or its disk is full.
      why_not_cached_ = error.what();
    }
  }
  fetch(client, request, temporary_directory());
}

void Download::fetch(HttpClient& client, const HttpRequest& request, const std::string& folder) {
  scratch_ = std::make_unique<Scratch>(folder);
  network_.wait_for([&] { reply_ = client.send(request, *scratch_); });
  if (reply_.status == 200) {
    unpack_body(reply_, *scratch_, network_.context.options);
  }
}

FileRef Download::file() const {
  FileRef file = file_on_disk(reply_.path);
  file.name = name_;
  file.location = location_;
  return file;
}

std::optional<Warning> Download::publish(const std::string& entry, const Receipt& receipt) {
  const auto& cache = network_.cache;
  if (!cache) {
    keep();
    return std::nullopt;
  }
  try {
    const auto limit = network_.context.options.max_cache_bytes;
    if (!why_not_cached_.empty()) {
      throw Error(why_not_cached_);
    }
    if (!reply_.is_whole) {
      throw Error("the server gave no length, so nothing proves that the file is whole");
    }
    if (File::open_regular(reply_.path).size() > limit) {
      throw Error("the file is larger than the option `max_cache_bytes` (--max-cache) allows");
    }
    cache->publish(reply_.path, entry, receipt);
    reply_.path = cache->path_of(entry);
    cache->prune(limit);
    return std::nullopt;
  } catch (const Error& error) {
    keep();
    return Warning{"not-cached", "not kept in " + cache->directory() + ": " + error.what()};
  }
}

void Download::keep() { network_.keep(std::move(scratch_)); }

Miss miss_of_status(long status) {
  const std::string text = "HTTP " + std::to_string(status);
  switch (status) {
    case 407:
      return {ModuleStatus::unreachable, std::string(proxy_wants_credentials)};
    case 401:
      return {ModuleStatus::unreachable, text + ": the credentials are missing or wrong"};
    case 403:  // What a bare S3 bucket says of a file that it lacks.
      return {ModuleStatus::missing, text + ": not there, or not for us"};
    default:
      return {
          status / 100 == 4 || status == 204 ? ModuleStatus::missing : ModuleStatus::unreachable,
          text};
  }
}

}  // namespace symbolicate
