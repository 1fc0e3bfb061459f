#include <llvm/Demangle/ItaniumDemangle.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory_resource>
#include <vector>

#include "model/names/schemes.h"

namespace symbolicate::mangling {
namespace {

namespace itanium = llvm::itanium_demangle;

/// Roughly how much text a node prints. A double cannot overflow into a small number.
struct PrintedSize {
  double characters = 0;
  double forward_references = 0;  ///< To nodes that were not yet parsed.
  double pack_length = 1;         ///< How often an expansion around it repeats it.

  void add(const PrintedSize& part) {
    characters += part.characters;
    forward_references += part.forward_references;
    pack_length = std::max(pack_length, part.pack_length);
  }
};

/// Makes the parser's nodes, each behind its PrintedSize. Nodes are shared, so a short name can
/// stand for gigabytes, and this finds out before anything is printed.
class MeasuringAllocator {
 public:
  // NOLINTBEGIN(readability-identifier-naming): the parser calls these.
  template <typename Node, typename... Parts>
  Node* makeNode(Parts&&... parts) {
    PrintedSize size{.characters = 2};
    (size.add(size_of(parts)), ...);
    if constexpr (std::is_same_v<Node, itanium::ParameterPack>) {
      size = size_of_one(parts...);
    } else if constexpr (std::is_same_v<Node, itanium::ParameterPackExpansion> ||
                         std::is_same_v<Node, itanium::SizeofParamPackExpr> ||
                         std::is_same_v<Node, itanium::FoldExpr>) {
      size = {size.characters * size.pack_length, size.forward_references * size.pack_length};
    }
    void* memory = memory_.allocate(sizeof size + sizeof(Node), alignof(PrintedSize));
    auto* header = new (memory) PrintedSize(size);
    auto* node = new (header + 1) Node(std::forward<Parts>(parts)...);
    if constexpr (std::is_same_v<Node, itanium::ForwardTemplateReference>) {
      header->forward_references = 1;
      forward_.push_back(node);
    }
    return node;
  }
  void* allocateNodeArray(std::size_t count) {
    return memory_.allocate(count * sizeof(void*), alignof(void*));
  }
  // NOLINTEND(readability-identifier-naming)

  [[nodiscard]] bool fits(const itanium::Node* root, std::size_t max_size) const {
    double largest = 0;
    for (const auto* reference : forward_) {
      const PrintedSize size = size_of(reference->Ref);
      if (size.forward_references > 0) {
        return false;
      }
      largest = std::max(largest, size.characters * size.pack_length);
    }
    const PrintedSize size = size_of(root);
    return size.characters + size.forward_references * largest <= static_cast<double>(max_size);
  }

 private:
  template <typename Part>
  static PrintedSize size_of(const Part& part) {
    PrintedSize size;
    if constexpr (std::is_convertible_v<Part, const itanium::Node*>) {
      const itanium::Node* node = part;
      size = node == nullptr ? size : reinterpret_cast<const PrintedSize*>(node)[-1];
    } else if constexpr (std::is_same_v<Part, itanium::NodeArray>) {
      for (const itanium::Node* node : part) {
        size.add(size_of(node));
      }
    } else if constexpr (std::is_convertible_v<Part, std::string_view>) {
      size.characters = static_cast<double>(std::string_view(part).size());
    }
    return size;
  }

  /// A pack prints one element at a time.
  static PrintedSize size_of_one(itanium::NodeArray pack) {
    PrintedSize largest{.pack_length = static_cast<double>(std::max<std::size_t>(pack.size(), 1))};
    for (const itanium::Node* node : pack) {
      const PrintedSize size = size_of(node);
      largest = {std::max(largest.characters, size.characters),
                 std::max(largest.forward_references, size.forward_references),
                 std::max(largest.pack_length, size.pack_length)};
    }
    return largest;
  }

  std::array<std::byte, 8192> first_block_;
  std::pmr::monotonic_buffer_resource memory_{first_block_.data(), first_block_.size()};
  std::vector<const itanium::ForwardTemplateReference*> forward_;
};

/// Before the "::" of an expression, the ABI and Clang put a template parameter, a decltype or
/// plain names. GCC puts any type, whose parts later substitutions then count. Read by the ABI's
/// rule, its names fail (`std::swap`) or get the wrong parameter types.
class Parser : public itanium::AbstractManglingParser<Parser, MeasuringAllocator> {
 public:
  using AbstractManglingParser::AbstractManglingParser;

  // NOLINTBEGIN(readability-identifier-naming): the base class calls these.
  itanium::Node* parseTemplateParam() {
    return dependent_types_.emplace_back(AbstractManglingParser::parseTemplateParam());
  }
  itanium::Node* parseDecltype() {
    return dependent_types_.emplace_back(AbstractManglingParser::parseDecltype());
  }
  itanium::Node* parseUnresolvedName(bool is_global) {
    if (!is_at_member_of_gcc_type()) {
      return AbstractManglingParser::parseUnresolvedName(is_global);
    }
    consumeIf("sr");
    itanium::Node* const type = parseType();
    itanium::Node* const member = type != nullptr ? parseBaseUnresolvedName() : nullptr;
    return member != nullptr ? make<itanium::QualifiedName>(type, member) : nullptr;
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  bool is_at_member_of_gcc_type() {
    const std::string_view rest(First, Last);
    if (rest.starts_with("srSt") || rest.starts_with("srNSt")) {
      return true;
    }
    const itanium::ScopedOverride<const char*> only_peek(First);
    if (!consumeIf("srN") || look() != 'S') {
      return false;
    }
    return std::ranges::count(dependent_types_, parseSubstitution()) == 0;
  }

  std::vector<itanium::Node*> dependent_types_;
};

}  // namespace

std::optional<std::string> demangle_itanium(std::string_view name, std::size_t max_size) {
  Parser parser(name.data(), name.data() + name.size());
  const itanium::Node* root = parser.parse();
  if (root == nullptr || !parser.ASTAllocator.fits(root, max_size)) {
    return std::nullopt;
  }
  itanium::OutputBuffer text;
  root->print(text);
  text += '\0';
  return adopt(text.getBuffer());
}

}  // namespace symbolicate::mangling
