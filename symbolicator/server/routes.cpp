#include "symbolicator/server/routes.h"

#include <algorithm>

#include "base/json/writer.h"
#include "base/text.h"
#include "symbolicator/server/code_routes.h"
#include "symbolicator/server/reply.h"

namespace symbolicate::server {
namespace {

class CountingSink final : public Sink {
 public:
  std::uint64_t size = 0;

 private:
  void consume(Buffer& chunk) override { size += chunk.size(); }
};

Response json_response(int status, std::string_view json) {
  return {.status = status,
          .size = json.size(),
          .write_body = [text = std::string(json)](Sink& out) { out.write(text); }};
}

Response failure(int status, std::string_view cause) {
  return json_response(
      status, json::Writer().begin_object().key("error").string(cause).end_object().text());
}

Response wrong_method(const std::string& allowed) {
  Response response = failure(405, "this path takes " + allowed);
  response.headers = {{"Allow", allowed}};
  return response;
}

/// In a time that does not tell how much of the secret was right.
bool is_under(std::string_view path, std::string_view base) {
  if (path.size() < base.size()) {
    return false;
  }
  int difference = path.size() == base.size() ? 0 : path[base.size()] ^ '/';
  for (std::size_t i = 0; i < base.size(); ++i) {
    difference |= path[i] ^ base[i];
  }
  return difference == 0;
}

Response preflight(const Request& request) {
  return {.status = 204,
          .headers = {{"Access-Control-Allow-Methods", "POST, GET, OPTIONS"},
                      {"Access-Control-Allow-Headers", printable(request.cors_request_headers)},
                      {"Access-Control-Allow-Private-Network", "true"},
                      {"Access-Control-Max-Age", "86400"}}};
}

Response status_of(ModuleLookup& modules) {
  const auto usage = modules.usage();
  json::Writer out;
  out.begin_object().key("version").string(version());
  out.key("open_tables").integer(usage.tables).key("open_bytes").integer(usage.memory_bytes);
  return json_response(200, out.end_object().text());
}

Response file_of(const Offer& offer) {
  const File& file = *offer.file();
  Response response{.content_type = offer.is_zip() ? "application/zip" : "application/json",
                    .size = file.size()};
  if (offer.is_gzip()) {
    response.headers = {{"Content-Encoding", "gzip"}};
  }
  response.write_body = [&file, size = response.size](Sink& out) {
    for (std::uint64_t offset = 0; offset < size; offset += Sink::chunk_size) {
      const std::size_t count = std::min<std::uint64_t>(size - offset, Sink::chunk_size);
      char* const room = out.reserve(count);
      if (file.read_at(offset, {room, count}) != count) {
        throw Error("the profile has shrunk");
      }
      out.commit(room + count);
    }
  };
  return response;
}

Response body_failure(const Request& request, const Routes& routes) {
  if (request.body_fault == 413) {
    return failure(413, "the request is larger than the limit of " +
                            std::to_string(routes.max_request_bytes) +
                            " bytes, set by the option `max_request_bytes` (--max-request)");
  }
  return failure(400, "the request's body is cut short, or its encoding is damaged");
}

Response code_response(std::string_view path, const Request& request, const Routes& routes) {
  if (request.body_fault != 0) {
    return body_failure(request, routes);
  }
  const auto [status, text] = path == "/asm/v1"
                                  ? answer_assembly(request.body, routes.modules)
                                  : answer_source(request.body, routes.modules, routes.sources);
  return status == 200 ? json_response(status, text) : failure(status, text);
}

Response symbolicate(ApiVersion version, const Request& request, const Routes& routes) {
  if (request.body_fault != 0) {
    return body_failure(request, routes);
  }
  std::vector<RequestJob> jobs;
  try {
    jobs = parse_request(version, request.body);
  } catch (const Error& error) {
    return failure(400, error.what());
  }
  const auto reply = std::make_shared<Reply>(version, std::move(jobs), routes.modules);
  // Writing it twice, the first time for its length, is cheaper than holding it.
  CountingSink counter;
  reply->write(counter);
  counter.finish();
  return {.size = counter.size, .write_body = [reply](Sink& out) { reply->write(out); }};
}

Response route(const Request& request, std::string_view path, const Routes& routes) {
  const bool is_get = request.method == "GET" || request.method == "HEAD";
  const bool is_post = request.method == "POST";
  if (request.method == "OPTIONS") {
    return preflight(request);
  }
  if (path == "/symbolicate/v5" || path == "/symbolicate/v4") {
    const auto version = path.ends_with('5') ? ApiVersion::v5 : ApiVersion::v4;
    return is_post ? symbolicate(version, request, routes) : wrong_method("POST");
  }
  if (path == "/source/v1" || path == "/asm/v1") {
    return is_post ? code_response(path, request, routes) : wrong_method("POST");
  }
  if (path.empty() || path == "/") {  // Snappy's clients post here.
    return is_post  ? symbolicate(ApiVersion::v4, request, routes)
           : is_get ? status_of(routes.modules)
                    : wrong_method("GET, POST");
  }
  if (routes.offer.file() != nullptr && path == routes.profile_path()) {
    return is_get ? file_of(routes.offer) : wrong_method("GET");
  }
  return failure(404, "not found");
}

}  // namespace

std::string_view Routes::profile_path() const {
  return offer.is_zip() ? "/profile.zip" : "/profile.json";
}

Response Routes::operator()(const Request& request) const {
  // No CORS header out here, so a web page without the secret learns nothing.
  if (!is_under(request.path, base_path)) {
    return failure(404, "not found");
  }
  Response response;
  try {
    response = route(request, std::string_view(request.path).substr(base_path.size()), *this);
  } catch (const Cancelled&) {
    response = failure(503, "the server is stopping");
  } catch (const std::exception&) {
    response = failure(500, "the server is short of memory or of another resource");
  }
  response.headers.emplace_back("Access-Control-Allow-Origin", "*");
  return response;
}

}  // namespace symbolicate::server
