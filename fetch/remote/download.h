#pragma once

#include <memory>
#include <optional>
#include <string>

#include "fetch/remote/http_client.h"
#include "fetch/remote/network.h"

namespace symbolicate {

/// A file on its way from a server into the cache. Unless it is published or kept, it is removed.
class Download {
 public:
  /// Fetches the file, and inflates it if it is gzip. Throws as `HttpClient::send` does.
  Download(Network& network, HttpClient& client, const HttpRequest& request);

  [[nodiscard]] const HttpReply& reply() const { return reply_; }
  /// Where the file is now, under the name of `request.activity`.
  [[nodiscard]] FileRef file() const;

  /// Moves the file, which the caller has verified, into the cache if that can take it; else keeps
  /// it for the run. Returns why the cache could not, if the user should know.
  std::optional<Warning> publish(const std::string& entry, const Receipt& receipt);
  /// Keeps the file for the run alone.
  void keep();

 private:
  void fetch(HttpClient& client, const HttpRequest& request, const std::string& folder);

  Network& network_;
  std::string name_;
  std::string location_;
  std::unique_ptr<Scratch> scratch_;
  HttpReply reply_;
  std::string why_not_cached_;
};

/// The miss for a status that brings no file.
[[nodiscard]] Miss miss_of_status(long status);

}  // namespace symbolicate
