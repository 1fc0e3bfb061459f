#include "symbolicator/server/request.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"

namespace symbolicate::server {
namespace {

constexpr std::size_t max_jobs = 10000;
constexpr std::size_t max_modules = 20000;  ///< Over all jobs.
constexpr std::size_t max_name_size = 1024;

/// Takes an array, each of whose elements `take` takes, and names the element in any Error.
template <typename Take>
void take_list(json::Cursor& cursor, std::string_view name, const Take& take) {
  if (cursor.peek() != '[') {
    throw Error(fmt::format("{}: not an array", name));
  }
  std::size_t index = 0;
  cursor.array([&] {
    try {
      take();
    } catch (const Error& error) {
      const bool is_nested = error.what()[0] == '[' || error.what()[0] == ':';
      throw Error(fmt::format("{}[{}]{}{}", name, index, is_nested ? "" : ": ", error.what()));
    }
    ++index;
  });
}

json::Cursor cursor_at(json::Value job, std::string_view key) {
  const auto value = job[key];
  if (!value) {
    throw Error(fmt::format("\"{}\" is missing", key));
  }
  return value.cursor();
}

/// Takes an array of exactly two values; nothing if it is anything else.
std::optional<std::pair<json::Value, json::Value>> take_pair(json::Cursor& cursor) {
  if (!cursor.consume('[') || cursor.peek() == ']') {
    return std::nullopt;
  }
  const json::Value first(cursor.skip());
  if (!cursor.consume(',')) {
    return std::nullopt;
  }
  const json::Value second(cursor.skip());
  return cursor.consume(']') ? std::optional(std::pair(first, second)) : std::nullopt;
}

RequestModule take_module(json::Cursor& cursor) {
  const auto pair = take_pair(cursor);
  if (!pair || !pair->first.is_string() || !pair->second.is_string()) {
    throw Error("a module must be two strings: its debug name and its debug id");
  }
  RequestModule module{pair->first.text(), pair->second.text()};
  if (std::max(module.name.size(), module.id.size()) > max_name_size) {
    throw Error(fmt::format("a name or id is longer than the limit of {} bytes", max_name_size));
  }
  return module;
}

/// Not `unsigned_integer`: 1e19 or 4.0 may have been rounded on its way.
std::uint64_t integer_from_minus_one(json::Value value, std::string_view what) {
  const auto number = value.raw() == "-1" ? unknown_address : parse_decimal(value.raw());
  if (!number) {
    throw Error(fmt::format("the {} must be an integer from -1 to 2^64 - 1", what));
  }
  return *number;
}

RequestFrame take_frame(json::Cursor& cursor, std::size_t module_count) {
  const auto pair = take_pair(cursor);
  if (!pair) {
    throw Error("a frame must be two integers: a module index and an address");
  }
  const auto index = integer_from_minus_one(pair->first, "module index");
  if (index >= module_count && pair->first.raw() != "-1") {
    throw Error(fmt::format("the module index {} is outside the memoryMap, of length {}", index,
                            module_count));
  }
  return {static_cast<Index>(index), integer_from_minus_one(pair->second, "address")};
}

RequestJob parse_job(json::Value value, std::size_t& modules_so_far) {
  if (!value.is_object()) {
    throw Error("a job must be an object");
  }
  RequestJob job;
  auto modules = cursor_at(value, "memoryMap");
  take_list(modules, "memoryMap", [&] {
    if (++modules_so_far > max_modules) {
      throw Error(fmt::format("the request has more than the limit of {} modules", max_modules));
    }
    job.modules.push_back(take_module(modules));
  });
  auto stacks = cursor_at(value, "stacks");
  take_list(stacks, "stacks", [&] {
    take_list(stacks, "", [&] { job.frames.push_back(take_frame(stacks, job.modules.size())); });
    job.stack_ends.push_back(job.frames.size());
  });
  return job;
}

json::Value checked_json(std::string_view body) {
  consume_prefix(body, "\xEF\xBB\xBF");
  return with_context("the request is not valid JSON", [&] {
    json::Cursor cursor(body);
    const json::Value root(cursor.skip());
    cursor.peek();
    if (cursor.position() != body.data() + body.size()) {
      cursor.fail("text follows the end");
    }
    return root;
  });
}

}  // namespace

json::Value parse_object(std::string_view body) {
  const json::Value root = checked_json(body);
  if (!root.is_object()) {
    throw Error("the request must be a JSON object");
  }
  return root;
}

std::vector<RequestJob> parse_request(ApiVersion version, std::string_view body) {
  const json::Value root = parse_object(body);
  if (version == ApiVersion::v4 && root["version"] && root["version"].raw() != "4") {
    throw Error("\"version\" must be 4 at this path");
  }
  std::vector<RequestJob> jobs;
  std::size_t modules = 0;
  const auto list = version == ApiVersion::v5 ? root["jobs"] : json::Value();
  if (!list) {
    jobs.push_back(parse_job(root, modules));
    return jobs;
  }
  auto cursor = list.cursor();
  take_list(cursor, "jobs", [&] {
    if (jobs.size() == max_jobs) {
      throw Error(fmt::format("the request has more than the limit of {} jobs", max_jobs));
    }
    jobs.push_back(parse_job(json::Value(cursor.skip()), modules));
  });
  return jobs;
}

}  // namespace symbolicate::server
