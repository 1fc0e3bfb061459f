#include "formats/profiles/json_profile.h"

#include <fmt/core.h>

#include "base/bytes/read_ahead.h"
#include "base/errors.h"
#include "base/text.h"
#include "formats/profiles/chrome/reader.h"
#include "formats/profiles/gecko/reader.h"
#include "formats/profiles/processed/reader.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// Whether JSON that cannot be read was meant to be a profile, and so is a failure.
bool opens_like_profile(std::string_view head) {
  const std::string_view first_key = trim(trim(head).substr(1));
  const auto opens_with = [&](std::string_view key) {
    return first_key.starts_with(key) || key.starts_with(first_key);
  };
  return opens_with(R"("libs")") || opens_with(R"("meta")") || opens_with(R"("threads")") ||
         contains(head, "WithSymbolicationTable,1") || contains(head, R"("stackTable")") ||
         chrome::opens_like_profile(head);
}

}  // namespace

bool is_json_object(std::string_view head) {
  head = trim(head);  // Folded stacks may begin with a brace too, as in PHP's "{main}".
  return consume_prefix(head, "{") &&
         (trim(head).empty() || contains("\"}", trim(head).substr(0, 1)));
}

std::optional<Profile> read_json_profile(PeekStream& stream, const ReadContext& context) {
  const bool must_be_profile = context.named_by_user || opens_like_profile(stream.head());
  std::shared_ptr<const json::Document> document;
  bool is_processed = false;
  bool is_gecko = false;
  try {
    document = std::make_shared<json::Document>(*read_ahead(stream, context.budget));
    is_processed = processed::is_processed(document->root());
    is_gecko = !is_processed && gecko::is_gecko(document->root());
  } catch (const Error&) {
    rethrow_if_fatal();
    if (must_be_profile) {
      throw;
    }
    return std::nullopt;
  }
  if (is_processed) {
    return processed::read_json(document, context);
  }
  if (is_gecko) {
    return gecko::read_json(std::move(document), context);
  }
  if (auto profile = chrome::read_json(*document)) {
    return profile;
  }
  if (const auto cut_at = document->cut_at(); cut_at && must_be_profile) {
    throw Error(fmt::format("cut short at byte {}, before any thread is usable", *cut_at));
  }
  return std::nullopt;
}

}  // namespace symbolicate
