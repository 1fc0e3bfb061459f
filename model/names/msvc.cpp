#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/MicrosoftDemangle.h>

#include <algorithm>

#include "model/names/schemes.h"

namespace symbolicate::mangling {
namespace {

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
  return templates_fit(name, max_size)
             ? adopt(llvm::microsoftDemangle(name, nullptr, nullptr, as_itanium))
             : std::nullopt;
}

}  // namespace symbolicate::mangling
