#include "formats/profiles/pprof/rewriter.h"

#include "formats/profiles/pprof/frames.h"

namespace symbolicate::pprof {
namespace {

class MessageRewriter final : public Rewriter {
 public:
  MessageRewriter(Message message, std::vector<Address> addresses)
      : message_(std::move(message)), addresses_(std::move(addresses)) {}

  void write(const ProfileSymbols& symbols, Sink& out) const override {
    Message named = message_;
    RowFinder functions;
    for (std::size_t row = 0; row < addresses_.size(); ++row) {
      Location& location = named.locations[row];
      const Address address = addresses_[row];
      if (!address || is_named(named, location)) {
        continue;
      }
      const Symbols& found = symbols[address.library()];
      if (const Symbol* const symbol = found.find(address.value())) {
        location.lines.clear();
        for (const SymbolFrame& frame : found.frames_of(*symbol)) {
          const Function function{.name = named.strings.intern(found.strings[frame.function]),
                                  .file = named.strings.intern(found.strings.or_empty(frame.file))};
          location.lines.push_back({intern_row(named.functions, functions, function,
                                               hash_of(function.name, function.file)),
                                    frame.line});
        }
        // Or pprof would try again, with whatever file it finds.
        Mapping& mapping = named.mappings[location.mapping];
        mapping.has_functions = mapping.has_files = mapping.has_lines = true;
        mapping.has_inline_frames = true;
      }
    }
    put_first(program_mapping(named), named);
    encode(named, out);
  }

 private:
  Message message_;
  std::vector<Address> addresses_;
};

}  // namespace

std::shared_ptr<const Rewriter> make_rewriter(Message message, std::vector<Address> addresses) {
  return std::make_shared<MessageRewriter>(std::move(message), std::move(addresses));
}

}  // namespace symbolicate::pprof
