#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.h"
#include "model/names/schemes.h"

namespace symbolicate::mangling {
namespace {

/// Walks a name of Rust's "v0" scheme as its demangler would, following each reference to an
/// earlier part, and gives up once it has passed more characters than its budget.
class RustWalk {
 public:
  RustWalk(std::string_view name, std::size_t budget) : name_(name), budget_(budget) {}

  bool fits() {
    path();
    return !failed_;
  }

 private:
  char next() {
    failed_ |= at_ >= name_.size() || !spend(1);
    return failed_ ? '\0' : name_[at_++];
  }
  bool take(char tag) { return at_ < name_.size() && name_[at_] == tag && next() == tag; }
  bool spend(std::size_t size) {
    failed_ |= size > budget_;
    budget_ -= failed_ ? 0 : size;
    return !failed_;
  }
  bool list_goes_on() { return !failed_ && !take('E'); }

  std::size_t number() {
    constexpr std::string_view digits =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (take('_')) {
      return 0;
    }
    std::size_t value = 0;
    for (char digit = next(); digit != '_' && !failed_; digit = next()) {
      value = value * digits.size() + digits.find(digit);
    }
    return value + 1;
  }
  std::size_t number_after(char tag) { return take(tag) ? number() : 0; }

  void identifier() {
    number_after('s');
    take('u');
    std::size_t size = 0;
    if (!take('0')) {
      const char* const end = name_.data() + name_.size();
      at_ = static_cast<std::size_t>(std::from_chars(name_.data() + at_, end, size).ptr -
                                     name_.data());
    }
    take('_');
    failed_ |= size > name_.size() - at_;
    at_ += spend(size) ? size : 0;
  }

  /// Reads one `part`, here or where a reference leads.
  void nested(void (RustWalk::*part)(char)) {
    constexpr int max_depth = 500;
    failed_ |= ++depth_ > max_depth;
    if (const char tag = next(); tag == 'B') {
      const std::size_t target = number();
      const std::size_t after = std::exchange(at_, std::min(target, name_.size()));
      nested(part);
      at_ = after;
    } else if (!failed_) {
      (this->*part)(tag);
    }
    --depth_;
  }
  void path() { nested(&RustWalk::path_after); }
  void type() { nested(&RustWalk::type_after); }
  void constant() { nested(&RustWalk::constant_after); }

  void path_after(char tag) {
    if (tag == 'N') {
      next();
      path();
      identifier();
    } else if (tag == 'C') {
      identifier();
    } else if (tag == 'I') {
      for (path(); list_goes_on();) {
        take('L') ? static_cast<void>(number()) : take('K') ? constant() : type();
      }
    } else {
      failed_ |= !contains("MXY", {&tag, 1});
      if (tag != 'Y') {
        number_after('s');
        path();
      }
      type();
      if (tag != 'M') {
        path();
      }
    }
  }

  void type_after(char tag) {
    if (contains("RQPOSA", {&tag, 1})) {
      number_after('L');
      type();
      if (tag == 'A') {
        constant();
      }
    } else if (tag == 'T') {
      types();
    } else if (tag == 'F') {
      spend(number_after('G'));
      take('U');
      if (take('K') && !take('C')) {
        identifier();
      }
      types();
      type();
    } else if (tag == 'D') {
      traits();
    } else if (tag < 'a') {
      path_after(tag);
    }
  }

  void types() {
    while (list_goes_on()) {
      type();
    }
  }

  void traits() {
    for (spend(number_after('G')); list_goes_on();) {
      for (path(); take('p'); type()) {
        identifier();
      }
    }
    number_after('L');
  }

  void constant_after(char tag) {
    if (tag != 'p') {
      number();
    }
  }

  std::string_view name_;
  std::size_t budget_;
  std::size_t at_ = 0;
  int depth_ = 0;
  bool failed_ = false;
};

}  // namespace

std::optional<std::string> demangle_rust(std::string_view name, std::size_t max_size) {
  return RustWalk(name.substr(2), max_size).fits() ? adopt(llvm::rustDemangle(name)) : std::nullopt;
}

}  // namespace symbolicate::mangling
