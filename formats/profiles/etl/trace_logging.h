#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/profiles/etl/payload.h"

// TraceLogging events carry their own schema: their name, and the names and types of their fields.
namespace symbolicate::etl {

class EventSchema {
 public:
  explicit EventSchema(std::string_view bytes);

  struct Value {
    std::string_view key;  ///< Lasts as long as the schema. A struct's fields are "outer.inner".
    std::string json;
  };

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Appends the values in a payload. False if some could not be read; those before them stay.
  bool read(Payload payload, std::vector<Value>& values) const;

 private:
  struct Field {
    enum class Count : std::uint8_t { one, in_schema, in_payload };
    std::string name{};
    std::string key{};
    std::uint8_t type = 0;
    std::uint8_t format = 0;
    Count counted = Count::one;
    std::uint16_t count = 0;
    std::vector<Field> members{};
  };

  static Field read_field(Payload& in, const std::string& prefix, int depth);
  static bool write_field(const Field& field, Payload& in, std::size_t room, std::string& out);
  static bool write_element(const Field& field, Payload& in, std::size_t room, std::string& out);
  static bool read_flat(const Field& field, Payload& in, std::size_t room, std::vector<Value>& out);

  std::string name_;
  std::vector<Field> fields_;
};

}  // namespace symbolicate::etl
