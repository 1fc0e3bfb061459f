#include "formats/profile/gecko/payload.h"

namespace symbolicate::gecko {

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
  cursor.object([&](std::string_view key) { fields_.push_back({key, json::Value(cursor.skip())}); });
  original_ = {start, cursor.position()};
}

bool Payload::is(std::string_view key, std::string_view plain) const {
  const json::Value value = (*this)[key];
  return value.is_string() && value.raw().substr(1, value.raw().size() - 2) == plain;
}

void Payload::set(std::string_view key, std::string_view json) {
  const json::Value value(values_.keep(json));
  const auto field = std::ranges::find(fields_, key, &json::Member::key);
  (field == fields_.end() ? fields_.emplace_back() : *field) = {key, value};
  changed_ = true;
}

void Payload::erase(std::string_view key) {
  changed_ |= std::erase_if(fields_, [&](const json::Member& field) { return field.key == key; }) > 0;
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
