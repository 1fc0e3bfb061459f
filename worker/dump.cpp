#include <charconv>

#include "base/bytes/sink.h"
#include "worker/code.h"

namespace symbolicate::worker {
namespace {

class ReplySink final : public Sink {
 public:
  explicit ReplySink(const Reply& reply) : reply_(reply) {}

 private:
  void consume(Buffer& chunk) override { reply_(chunk.view()); }
  const Reply& reply_;
};

/// Contiguous code of one function: a FUNC record.
struct Function {
  const Code::Part* part;
  Index scope;
  Range range;
  std::span<const Span> spans;
};

std::vector<Function> functions_of(const Code& code) {
  std::vector<Function> functions;
  for (const Code::Part& part : code.parts) {
    std::vector<Index> outermost;
    for (const Scope& scope : part.scopes) {
      const auto own = static_cast<Index>(outermost.size());
      outermost.push_back(scope.parent == no_index ? own : outermost[scope.parent]);
    }
    for (const Span& span : part.spans) {
      Function* last = functions.empty() ? nullptr : &functions.back();
      if (last != nullptr && last->part == &part && last->scope == outermost[span.scope] &&
          last->range.end == span.range.begin) {
        last->range.end = span.range.end;
        last->spans = {last->spans.data(), last->spans.size() + 1};
      } else {
        functions.push_back({&part, outermost[span.scope], span.range, {&span, 1}});
      }
    }
  }
  std::ranges::sort(functions, {}, [](const Function& function) { return function.range.begin; });
  return functions;
}

class BreakpadWriter {
 public:
  BreakpadWriter(const Code& code, Sink& out)
      : code_(code), functions_(functions_of(code)), files_(code), origins_(code), out_(out) {}

  void write(const Work& work) {
    // Some readers want files and origins before their first use.
    std::vector<std::string_view> names;
    for (const Function& function : functions_) {
      number_strings(function);
      names.push_back(code_.texts[function.part->text][function.part->scopes[function.scope].name]);
    }
    Index number = 0;
    for (const std::string_view file : files_.strings()) {
      write_definition("FILE ", number++, one_line(std::string(file)));
    }
    number = 0;
    demangle_all(origins_.strings(), work, [&](const std::vector<std::string>& block) {
      for (const std::string& name : block) {
        write_definition("INLINE_ORIGIN ", number++, name);
      }
    });
    auto function = functions_.begin();
    demangle_all(names, work, [&](const std::vector<std::string>& block) {
      for (const std::string& name : block) {
        write_function(*function++, name);
      }
    });
  }

 private:
  void number_strings(const Function& function) {
    const Code::Part& part = *function.part;
    for (const Line& line : overlapping(part.lines, function.range)) {
      files_.of(part, line.file);
    }
    for (const Span& span : function.spans) {
      for (const Scope* scope = &part.scopes[span.scope]; scope->parent != no_index;
           scope = &part.scopes[scope->parent]) {
        origins_.of(part, scope->name);
        files_.of(part, scope->call_file);
      }
    }
  }

  void write_number(std::uint64_t value, int base, char after) {
    constexpr std::size_t most = 21;
    char* const start = out_.reserve(most);
    char* const end = std::to_chars(start, start + most, value, base).ptr;
    *end = after;
    out_.commit(end + 1);
  }

  void write_range(Range range, char after) {
    write_number(range.begin, 16, ' ');
    write_number(range.size(), 16, after);
  }

  /// An unknown file gets a number that no FILE record has: some readers refuse "-1".
  void write_file(const Code::Part& part, Index file, char after) {
    write_number(file == no_index ? files_.strings().size() : files_.of(part, file), 10, after);
  }

  void write_definition(std::string_view keyword, Index number, std::string_view name) {
    out_.write(keyword);
    write_number(number, 10, ' ');
    out_.write(name);
    out_.put('\n');
  }

  /// Even a mere symbol is a FUNC, since a PUBLIC would reach over the gap that follows it.
  void write_function(const Function& function, std::string_view name) {
    out_.write("FUNC ");
    write_range(function.range, ' ');
    out_.write("0 ");
    out_.write(name);
    out_.put('\n');
    write_inlines(function);
    const auto lines = overlapping(function.part->lines, function.range);
    for (auto next = lines.begin(); next != lines.end();) {
      Line line = *next++;
      // The format has no columns.
      for (; next != lines.end() && next->range.begin == line.range.end &&
             next->file == line.file && next->number == line.number;
           ++next) {
        line.range.end = next->range.end;
      }
      write_range(line.range & function.range, ' ');
      write_number(line.number, 10, ' ');
      write_file(*function.part, line.file, '\n');
    }
  }

  /// A call covers its own code, and that of the calls inlined into it.
  void write_inlines(const Function& function) {
    struct Stretch {
      Index scope;
      std::size_t depth;
      Range range;
    };
    const Code::Part& part = *function.part;
    std::vector<Stretch> stretches;
    std::vector<std::size_t> open;  // Those that the last span lay in, outermost first.
    std::vector<Index> chain;
    for (const Span& span : function.spans) {
      chain.clear();
      for (Index scope = span.scope; scope != function.scope; scope = part.scopes[scope].parent) {
        chain.push_back(scope);
      }
      for (std::size_t depth = 0; depth < chain.size(); ++depth) {
        const Index scope = chain[chain.size() - 1 - depth];
        if (depth < open.size() && stretches[open[depth]].scope == scope) {
          stretches[open[depth]].range.end = span.range.end;
        } else {
          open.resize(depth);
          open.push_back(stretches.size());
          stretches.push_back({scope, depth, span.range});
        }
      }
      open.resize(chain.size());
    }
    std::ranges::stable_sort(stretches, {}, &Stretch::scope);
    for (std::size_t i = 0; i < stretches.size(); ++i) {
      const Stretch& stretch = stretches[i];
      if (i == 0 || stretches[i - 1].scope != stretch.scope) {
        const Scope& scope = part.scopes[stretch.scope];
        out_.write("INLINE ");
        write_number(stretch.depth, 10, ' ');
        write_number(scope.call_line, 10, ' ');
        write_file(part, scope.call_file, ' ');
        write_number(origins_.of(part, scope.name), 10, ' ');
      }
      const bool more = i + 1 < stretches.size() && stretches[i + 1].scope == stretch.scope;
      write_range(stretch.range, more ? ' ' : '\n');
    }
  }

  const Code& code_;
  std::vector<Function> functions_;
  Numbering files_;
  Numbering origins_;
  Sink& out_;
};

}  // namespace

void answer_dump(Binary& binary, const Work& work, const Reply& reply) {
  const Code code = read_code(binary, {&all_addresses, 1}, work);
  ReplySink out(reply);
  BreakpadWriter(code, out).write(work);
  out.finish();
}

}  // namespace symbolicate::worker
