#include "formats/profiles/processed/marker_schemas.h"

#include <algorithm>
#include <array>

#include "base/json/writer.h"
#include "base/text.h"

namespace symbolicate::processed {
namespace {

struct PrivateField {
  std::string_view type, key, kind;
};
constexpr std::array<PrivateField, 7> private_fields{
    {{"Network", "URI", "url"},
     {"Network", "RedirectURI", "url"},
     {"Network", "isPrivateBrowsing", "private-browsing"},
     {"Text", "name", "url"},
     {"ExtensionText", "name", "url"},
     {"ExtensionText", "extensionId", "extension-id"},
     {"PreferenceRead", "prefValue", "preference-value"}}};

/// For markers that the viewer expects a schema of, though Gecko gives none.
const std::array<MarkerSchema, 2> implied_schemas{
    {{"tracing",
      R"({"name":"tracing","display":["marker-chart","marker-table","timeline-overview"],)"
      R"("data":[{"key":"category","label":"Type","format":"string"}]})"},
     {"ExtensionText", R"({"name":"ExtensionText","display":["marker-chart","marker-table"],)"
                       R"("tableLabel":"{marker.data.extensionId}, {marker.data.name}",)"
                       R"("chartLabel":"{marker.data.extensionId}, {marker.data.name}",)"
                       R"("data":[{"key":"extensionId","label":"Extension ID","format":"string"},)"
                       R"({"key":"name","label":"Details","format":"string"}]})"}}};

/// Begins an object with the members of `object`, but those of the keys `left_out`.
void begin_copy(json::Value object, std::initializer_list<std::string_view> left_out,
                json::Writer& out) {
  out.begin_object();
  for (const auto& [key, value] : object.members()) {
    if (std::ranges::count(left_out, key) == 0 && !contains(key, "\\")) {
      out.key(key).raw(value.validated());
    }
  }
}

/// Writes a field, and marks it if it is private.
void write_field(std::string_view type, json::Value field, json::Writer& out) {
  begin_copy(field, {}, out);
  for (const PrivateField& it : private_fields) {
    if (it.type == type && it.key == field["key"].text() && !field["containsPII"]) {
      out.key("containsPII").begin_array().string(it.kind).end_array();
    }
  }
  out.end_object();
}

void write_newest(const MarkerSchema& schema, json::Writer& out) {
  const json::Value source(schema.json);
  const std::vector<json::Value> fields = source["data"].elements();
  begin_copy(source, {"data", "display"}, out);
  out.key("display").begin_array();
  for (const json::Value place : source["display"].elements()) {
    out.raw(place.raw());
  }
  if (schema.name == "Network" && !contains(source["display"].raw(), "timeline-network")) {
    out.string("timeline-network");
  }
  out.end_array().key("fields").begin_array();
  json::Value description;  // Of the fixed texts, only one is left.
  for (const json::Value field : fields) {
    if (field["key"]) {
      write_field(schema.name, field, out);
    } else if (!description || field["label"].text() == "Description") {
      description = field["value"];
    }
  }
  for (const PrivateField& it : private_fields) {
    const auto key_of = [](json::Value field) { return field["key"].text(); };
    if (it.type == schema.name && std::ranges::count(fields, it.key, key_of) == 0) {
      const std::string hidden =
          R"({"key":)" + json::quote(it.key) + R"(,"format":"string","hidden":true})";
      write_field(schema.name, json::Value(hidden), out);
    }
  }
  out.end_array();
  if (description) {
    out.key("description").raw(description.raw());
  }
  if (schema.name == "FileIO" && !source["tableLabel"]) {  // Until 73 the viewer made this up.
    out.key("tableLabel")
        .string(
            "({marker.data.source}) {marker.data.operation}"
            "{marker.data.filename ? ' — ' : ''}{marker.data.filename}");
  }
  out.end_object();
}

}  // namespace

/// From version 55, `data` is called `fields`, and its fixed text `description`.
MarkerSchema read_marker_schema(json::Value schema) {
  if (!schema["fields"].is_array()) {
    return {schema["name"].text(), std::string(schema.validated())};
  }
  json::Writer out;
  begin_copy(schema, {"fields", "description", "data"}, out);
  out.key("data").begin_array();
  for (const json::Value field : schema["fields"].elements()) {
    out.raw(field.validated());
  }
  if (const json::Value description = schema["description"]; description.is_string()) {
    out.begin_object().key("label").string("Description");
    out.key("value").raw(description.validated()).end_object();
  }
  return {schema["name"].text(), std::string(out.end_array().end_object().text())};
}

std::string newest_marker_schemas(const Meta& meta) {
  json::Writer out;
  out.begin_array();
  for (const MarkerSchema& schema : meta.marker_schemas) {
    write_newest(schema, out);
  }
  for (const MarkerSchema& schema : implied_schemas) {
    if (std::ranges::count(meta.marker_schemas, schema.name, &MarkerSchema::name) == 0) {
      write_newest(schema, out);
    }
  }
  return std::string(out.end_array().text());
}

MarkerSchema renamed(const MarkerSchema& schema, const std::string& name) {
  const json::Value source(schema.json);
  json::Writer out;
  begin_copy(source, {"name", "data"}, out);
  out.key("name").string(name).key("data").array(
      source["data"].elements(), [&](json::Value field) { write_field(schema.name, field, out); });
  return {name, std::string(out.end_object().text())};
}

std::string extension_payload(const Thread& thread, const Marker& marker) {
  const std::string_view name = thread.marker_strings[marker.name];
  const json::Value payload(marker.data);
  const bool is_call = name == "ExtensionParent" || name == "ExtensionChild";
  if ((!is_call && name != "Extension Suspend") || payload["type"].text() != "Text") {
    return {};
  }
  const auto index = payload["name"].unsigned_integer();
  const std::string text = index && *index < thread.marker_strings.size()
                               ? std::string(thread.marker_strings[MarkerStringIndex(*index)])
                               : payload["name"].text();
  // "ID, api_call: WHAT", or "WHAT by ID".
  const std::size_t at = text.find(is_call ? ", api_" : " by ");
  if (at == std::string::npos) {
    return {};
  }
  const std::string before = text.substr(0, at);
  const std::string after = text.substr(at + (is_call ? 2 : 4));
  json::Writer out;
  begin_copy(payload, {"type", "name"}, out);
  out.key("type").string("ExtensionText").key("extensionId").string(is_call ? before : after);
  return std::string(out.key("name").string(is_call ? after : before).end_object().text());
}

}  // namespace symbolicate::processed
