#include "formats/profiles/gecko/payload.h"

#include "base/json/emit.h"

namespace symbolicate::gecko {

bool is_time_field(std::string_view type, std::string_view key) {
  static constexpr std::string_view network[] = {
      "domainLookupStart", "domainLookupEnd",       "connectStart",
      "tcpConnectEnd",     "secureConnectionStart", "connectEnd",
      "requestStart",      "responseStart",         "responseEnd"};
  return key == "startTime" || key == "endTime" ||
         (type == "Network" && std::ranges::count(network, key) != 0);
}

void Payload::clear() {
  fields_.clear();
  original_ = {};
  if (changed_) {
    values_ = {};
  }
  changed_ = false;
}

void Payload::read(json::Cursor& cursor) {
  clear();
  if (cursor.peek() != '{') {
    cursor.skip();
    return;
  }
  const char* const start = cursor.position();
  cursor.object([&](std::string_view key) {
    fields_.push_back(
        {key, json::Value(key == "stack" ? backtraces_.take(cursor) : cursor.skip())});
  });
  original_ = {start, cursor.position()};
}

bool Payload::is(std::string_view key, std::string_view plain) const {
  const json::Value value = (*this)[key];
  return value.is_string() && value.raw().substr(1, value.raw().size() - 2) == plain;
}

[[gnu::noinline]] void Payload::set(std::string_view key, std::string_view json) {
  const json::Value value(values_.keep(json));
  const auto field = std::ranges::find(fields_, key, &json::Member::key);
  (field == fields_.end() ? fields_.emplace_back() : *field) = {key, value};
  changed_ = true;
}

void Payload::erase(std::string_view key) {
  changed_ |=
      std::erase_if(fields_, [&](const json::Member& field) { return field.key == key; }) > 0;
}

void Payload::shift_times(double shift) {
  const std::string_view type = is("type", "Network") ? "Network" : "";
  for (auto& [key, value] : fields_) {
    if (is_time_field(type, key) && value.is_number()) {
      value = json::Value(values_.keep(json::time_text(value.number().value_or(0) + shift)));
      changed_ = true;
    }
  }
}

std::string_view Payload::text(TextArena& arena) {
  if (!changed_) {
    return original_;
  }
  joined_ = "{";
  for (const auto& [key, value] : fields_) {
    joined_.append(joined_.size() > 1 ? ",\"" : "\"").append(key).append("\":").append(value.raw());
  }
  return arena.keep(joined_ += '}');
}

}  // namespace symbolicate::gecko
