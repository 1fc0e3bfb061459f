#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/MicrosoftDemangle.h>

#include <algorithm>
#include <utility>

#include "model/names/schemes.h"

namespace symbolicate::mangling {
namespace {

/// Among a function type's parameters, a digit repeats an earlier one, which may be such a type in
/// its turn. This bounds the growth, from the digits before each end of a function type.
bool parameters_fit(std::string_view name) {
  constexpr double max_bound = 64 << 20;
  auto bound = static_cast<double>(name.size());
  std::size_t repeats = 0;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
    const std::string_view rest = name.substr(end);
    // Digits before any other "@" repeat names.
    if (!rest.starts_with('@') || rest.starts_with("@Z") || rest.starts_with("@_E")) {
      repeats += end - at;
    }
    if (rest.starts_with('Z') || rest.starts_with("_E")) {
      bound *= static_cast<double>(1 + std::exchange(repeats, 0));
    }
    at = end + 1;
  }
  return bound <= max_bound;
}

/// A digit may repeat an earlier part of its template, so each level can multiply the size, and
/// LLVM prints each level as it parses it. So the templates are tried alone, the innermost first.
bool templates_fit(std::string_view name, std::size_t max_size) {
  constexpr std::ptrdiff_t harmless_digits = 8;
  if (std::ranges::count_if(name, [](char c) { return c >= '0' && c <= '9'; }) <= harmless_digits) {
    return true;
  }
  for (std::size_t at = name.size(); at > 0 && (at = name.rfind("?$", at - 1)) != name.npos;) {
    // These ten names stand in for those that the scopes around the template may repeat.
    const std::string type = ".?AVa@b@c@d@e@f@g@h@i@j@" + std::string(name.substr(at));
    std::string_view rest = type;
    llvm::ms_demangle::Demangler demangler;
    const auto* node = demangler.parseTagUniqueName(rest);
    if (!demangler.Error && node != nullptr && node->toString().size() > max_size) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::optional<std::string> demangle_msvc(std::string_view name, std::size_t max_size) {
  constexpr auto as_itanium =
      llvm::MSDemangleFlags(llvm::MSDF_NoAccessSpecifier | llvm::MSDF_NoCallingConvention |
                            llvm::MSDF_NoReturnType | llvm::MSDF_NoMemberType);
  if (!parameters_fit(name) || !templates_fit(name, max_size)) {
    return std::nullopt;
  }
  auto text = adopt(llvm::microsoftDemangle(name, nullptr, nullptr, as_itanium));
  return text && text->size() <= max_size ? std::move(text) : std::nullopt;
}

}  // namespace symbolicate::mangling
