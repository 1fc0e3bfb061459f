#include "symbolicate/dump.h"

#include "base/bytes/file.h"
#include "base/errors.h"
#include "fetch/local/local_sources.h"
#include "formats/symbols/native/native_table.h"
#include "model/identity.h"
#include "symbolicator/session.h"

namespace symbolicate {
namespace {

void check_job(const DumpJob& job) {
  if (job.output.empty() == job.store.empty()) {
    throw UsageError("name either an output file or a store");
  }
  if (!path_exists(job.binary)) {
    throw UsageError(job.binary + ": no such file or directory");
  }
  if (file_identity(job.binary) == file_identity(job.output)) {
    throw UsageError(job.output + ": the output would replace the binary");
  }
}

/// The debug ids to ask for. An empty one takes whichever module the file holds.
std::vector<std::string> wanted_ids(const DumpJob& job, const SymbolContext& context) {
  const std::vector<ModuleId> readings = readings_of({.debug_id = job.debug_id});
  std::vector<std::string> ids;
  if (readings.size() > 1 || (job.debug_id.empty() && !job.store.empty())) {
    for (const FileRef& file : is_directory(job.binary) ? list_directory(job.binary, true)
                                                        : std::vector{file_on_disk(job.binary)}) {
      for (const ModuleId& module : identify_symbol_file(file, context)) {
        const auto is_meant = [&](const ModuleId& reading) {
          return compare_identity(reading, module) == Identity::same;
        };
        if (std::ranges::any_of(readings, is_meant)) {
          return {module.debug_id};
        }
        if (job.debug_id.empty() && std::ranges::find(ids, module.debug_id) == ids.end()) {
          ids.push_back(module.debug_id);
        }
      }
    }
  }
  return ids.size() > 1 ? ids : std::vector{readings.front().debug_id};
}

void write_to(const File& file, const NativeTable& table) {
  FileSink out(file);
  table.write_breakpad(out);
  out.finish();
}

void write(const NativeTable& table, const std::string& path) {
  if (path == "-") {
    write_to(File::standard_output(), table);
  } else if (path_exists(path) && !is_regular_file(path)) {
    std::string text;
    StringSink out(text);
    table.write_breakpad(out);
    out.finish();
    write_file_atomically(path, text);
  } else {
    make_directories(parent_path(path));
    Scratch beside(parent_path(path));
    const std::string partial = beside.new_path();
    write_to(File::create(partial), table);
    publish_file(partial, path);
  }
}

Dumped dump(const SearchResult& result, const DumpJob& job) {
  if (const auto* miss = std::get_if<Miss>(&result)) {
    throw Error(std::string(to_string(miss->status)) + ": " + miss->reason);
  }
  const auto* table = dynamic_cast<const NativeTable*>(std::get<Found>(result).table.get());
  if (table == nullptr) {
    throw Error("not a binary, but a symbol file already");
  }
  const ModuleId& module = table->info().id;
  const auto stored = store_path(module);
  if (module.debug_id.empty() || (!job.store.empty() && !stored)) {
    throw Error("it has no debug id and name by which its symbols could be found again");
  }
  const std::string path = job.store.empty() ? job.output : join_path(job.store, *stored);
  write(*table, path);
  return {module, path, table->warnings()};
}

}  // namespace

std::vector<Dumped> dump_symbols(const Symbolicator& symbolicator, const DumpJob& job) {
  check_job(job);
  Session session(symbolicator);
  return with_context(job.binary, [&] {
    const auto source = local_source(job.binary, session.context);
    std::vector<Dumped> written;
    for (const std::string& id : wanted_ids(job, session.context)) {
      written.push_back(dump(source->find({{.debug_id = id}}), job));
    }
    return written;
  });
}

}  // namespace symbolicate
