#include "worker/dwarf/names.h"

#include <array>

#include "base/text.h"
#include "model/names/demangle.h"

namespace symbolicate::worker {
namespace {

using namespace llvm::dwarf;

bool is_record(Tag tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
         tag == DW_TAG_enumeration_type;
}

/// A unit of dwz's has no language, and holds what C++ units share.
bool may_be_cplusplus(llvm::DWARFUnit& unit) {
  const auto language = toUnsigned(unit.getUnitDIE().find(DW_AT_language));
  return !language || isCPlusPlus(static_cast<SourceLanguage>(*language));
}

/// A type's name as the demangler spells it, which GCC does not.
std::string respelled(std::string_view name) {
  constexpr auto spellings = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"long long unsigned int", "unsigned long long"},
       {"long unsigned int", "unsigned long"},
       {"short unsigned int", "unsigned short"},
       {"__int128 unsigned", "unsigned __int128"},
       {"long int", "long"},
       {"short int", "short"},
       {"> >", ">>"}});
  std::string text(name);
  for (const auto& [from, to] : spellings) {
    for (std::size_t at = 0; (at = text.find(from, at)) != text.npos;) {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

}  // namespace

FunctionNames::Described FunctionNames::describe(Entry entry) const {
  constexpr int max_references = 16;
  std::string_view name;
  for (int step = 0; step < max_references; ++step) {
    // glibc links its functions by private aliases, such as "__GI___poll" for "__poll".
    const auto linkage = entries_.text(entry.die(), {DW_AT_linkage_name, DW_AT_MIPS_linkage_name});
    if (!linkage.empty() && !linkage.starts_with("__GI_")) {
      return {linkage, name, entry};
    }
    name = name.empty() ? entries_.text(entry.die(), DW_AT_name) : name;
    const auto referred =
        entries_.follow(entry, {DW_AT_abstract_origin, DW_AT_specification, DW_AT_extension});
    if (!referred) {
      break;
    }
    entry = *referred;
  }
  return {{}, name, entry};
}

std::string FunctionNames::of(const Entry& entry) {
  constexpr int max_steps = 256;
  const Described described = describe(entry);
  if (!described.linkage_name.empty()) {
    return std::string(described.linkage_name);
  }
  // With -gline-tables-only, a function has neither a place nor scopes and parameters.
  if (described.name.empty() || !may_be_cplusplus(*entry.unit) ||
      !may_be_cplusplus(*described.declaration.unit) ||
      !(described.declaration.has(DW_AT_decl_line) ||
        described.declaration.has(DW_AT_artificial))) {
    return std::string(described.name);
  }
  steps_left_ = max_steps;
  return function(described);
}

std::string FunctionNames::function(const Described& described) {
  if (!described.linkage_name.empty()) {
    return demangle(described.linkage_name);
  }
  const Entry& declaration = described.declaration;
  if (declaration.has(DW_AT_external)) {
    // Then it is `extern "C"`, or `main`.
    if (const auto scope = outline_.scope_of(declaration); !scope || !is_record(scope->tag())) {
      return std::string(described.name);
    }
  }
  std::string name = prefix(declaration) + respelled(described.name);
  const std::string list = parameters(declaration, true);
  return contains(list, "?") ? name : name + list;
}

std::string FunctionNames::parameters(const Entry& function, bool with_constness) {
  std::vector<Entry> children;
  for (const Entry& child : children_of(function)) {
    const auto pack =
        child.tag() == DW_TAG_GNU_formal_parameter_pack ? children_of(child) : std::vector{child};
    children.insert(children.end(), pack.begin(), pack.end());
  }
  std::string list;
  bool is_const = false;
  for (const Entry& child : children) {
    if (child.tag() == DW_TAG_unspecified_parameters) {
      list += ", ...";
    } else if (child.tag() == DW_TAG_formal_parameter && !child.has(DW_AT_artificial)) {
      list += ", " + type_of(child, true);
    } else if (child.tag() == DW_TAG_formal_parameter && with_constness) {
      is_const |= type_of(child, true).ends_with(" const*");
    }
  }
  return "(" + list.erase(0, 2) + (is_const ? ") const" : ")");
}

/// "a::b::" for an entry within those.
std::string FunctionNames::prefix(const Entry& entry) {
  const auto scope = outline_.scope_of(entry);
  if (!scope) {
    return {};
  }
  if (!may_go_on()) {
    return "?::";
  }
  if (is_record(scope->tag())) {
    return record(*scope) + "::";
  }
  const Described described = describe(*scope);
  if (scope->tag() != DW_TAG_namespace) {
    return function(described) + "::";
  }
  return prefix(*scope).append(described.name.empty() ? "(anonymous namespace)" : described.name) +
         "::";
}

std::string FunctionNames::record(const Entry& type) {
  const Described described = describe(type);
  if (!described.linkage_name.empty()) {  // It has the name of its typedef.
    return demangle("_Z" + std::string(described.linkage_name));
  }
  return prefix(described.declaration) +
         (described.name.empty() ? closure(type) : respelled(described.name));
}

std::optional<Entry> FunctionNames::call_operator_of(const Entry& type) const {
  if (is_record(type.tag()) && !type.has(DW_AT_name)) {
    for (const Entry& member : children_of(type)) {
      if (member.tag() == DW_TAG_subprogram &&
          entries_.text(member.die(), DW_AT_name).starts_with("operator()")) {
        return member;
      }
    }
  }
  return std::nullopt;
}

/// A function's lambdas are 'lambda', 'lambda0' and so on, in the order of the source.
std::string FunctionNames::closure(const Entry& type) {
  const auto call = call_operator_of(type);
  if (!call) {
    return type.has(DW_AT_signature) ? "?" : "'unnamed'";
  }
  const auto scope = outline_.scope_of(type);
  const std::size_t before =
      count_closures_before(type, scope ? *scope : Entry::root_of(*type.unit).value_or(type));
  return "'lambda" + (before > 0 ? std::to_string(before - 1) : "") + "'" +
         parameters(*call, false);
}

std::size_t FunctionNames::count_closures_before(const Entry& type, const Entry& scope) {
  const auto position = [](const Entry& entry) {
    return std::tuple(toUnsigned(entry.die().find(DW_AT_decl_line), 0),
                      toUnsigned(entry.die().find(DW_AT_decl_column), 0), entry.offset());
  };
  std::size_t count = 0;
  for (std::vector<Entry> blocks{scope}; !blocks.empty();) {
    const std::vector<Entry>& branches = outline_.branches_of(blocks.back());
    blocks.pop_back();
    for (const Entry& branch : branches) {
      if (branch.tag() == DW_TAG_lexical_block) {
        blocks.push_back(branch);
      } else if (call_operator_of(branch) && position(branch) < position(type)) {
        ++count;
      }
    }
  }
  return count;
}

/// A parameter's own `const` is no part of its function's type.
std::string FunctionNames::type_of(const Entry& user, bool is_parameter) {
  const auto type = entries_.follow(user, DW_AT_type);
  if (!type || !may_go_on()) {
    return user.has(DW_AT_type) || is_parameter ? "?" : "void";
  }
  switch (type->tag()) {
    case DW_TAG_base_type:
      return respelled(entries_.text(type->die(), DW_AT_name));
    case DW_TAG_unspecified_type:
      return "std::nullptr_t";
    case DW_TAG_typedef:
    case DW_TAG_restrict_type:
      return type_of(*type, is_parameter);
    case DW_TAG_const_type:
      return type_of(*type, is_parameter) + (is_parameter ? "" : " const");
    case DW_TAG_volatile_type:
      return type_of(*type, is_parameter) + (is_parameter ? "" : " volatile");
    case DW_TAG_pointer_type:
      return type_of(*type) + "*";
    case DW_TAG_reference_type:
      return type_of(*type) + "&";
    case DW_TAG_rvalue_reference_type:
      return type_of(*type) + "&&";
    default:
      return is_record(type->tag()) ? record(*type) : "?";
  }
}

}  // namespace symbolicate::worker
