#include "symbolicator/inputs.h"

#include "base/bytes/file.h"
#include "base/bytes/zip_reader.h"
#include "base/errors.h"
#include "base/text.h"
#include "fetch/local/local_sources.h"
#include "fetch/remote/remote.h"
#include "symbolicator/output/names.h"
#include "symbolicator/recordings.h"

namespace symbolicate {
namespace {

/// An input that is not a directory, as a file that can be opened more than once.
FileRef as_file(Session& session, const Input& input, const std::string& shown) {
  if (input.bytes) {
    return file_in_memory(shown, *input.bytes);
  }
  std::string path = input.name;
  if (is_url(input.name)) {
    path = download_input(input.name, session.context);
  } else if (input.name == "-" || !is_regular_file(path)) {
    auto pipe = stream_of(input.name == "-" ? File::standard_input() : File::open(path));
    PeekStream limited(std::move(pipe), session.options.max_unpacked_bytes);
    path = session.scratch.store(limited);
  }
  FileRef file = file_on_disk(path);
  file.location = shown;
  return file;
}

/// The files that an input holds, or the input itself.
std::vector<FileRef> list_files(Session& session, const Input& input, OpenInput& open) {
  if (!open.path.empty() && is_directory(open.path)) {
    open.is_collection = true;
    return list_directory(open.path, true);
  }
  const std::uint64_t limit = session.options.max_unpacked_bytes;
  FileRef file = as_file(session, input, open.name);
  if (!is_zip(PeekStream(file.open(), limit).head())) {
    if (!is_zip(unpack(file.open(), limit)->head())) {
      file.name = own_name(open.name);
      return {std::move(file)};
    }
    file.path.clear();  // The zip is gzipped, so it is not these very bytes.
  }
  ZipListing listing = list_zip(file, limit);
  open.is_collection = true;
  open.truncation = std::move(listing.truncation);
  return std::move(listing.members);
}

bool names_path(const Input& input) {
  return !input.bytes && input.name != "-" && !is_url(input.name);
}

}  // namespace

Batch open_inputs(Session& session, std::span<const Input> inputs) {
  if (inputs.empty()) {
    throw UsageError("no input was given");
  }
  for (const Input& input : inputs) {
    if (names_path(input) && !path_exists(input.name)) {
      throw UsageError(input.name + ": no such file or directory");
    }
  }
  Batch batch;
  for (const Input& input : inputs) {
    OpenInput& open = batch.inputs.emplace_back();
    open.name = is_url(input.name) ? public_url(input.name) : input.name;
    open.path = names_path(input) ? input.name : "";
    try {
      std::vector<FileRef> files = list_files(session, input, open);
      open.sources = session.search.chain_of(sources_of_input(
          open.name, open.path, open.is_collection ? files : std::span<const FileRef>(),
          session.context));
      for (FileRef& file : files) {
        std::string relative_path = safe_relative_path(file.name);
        batch.files.push_back({batch.inputs.size() - 1, std::move(file), std::move(relative_path)});
      }
    } catch (...) {
      open.error = describe_failure();
    }
  }
  join_recordings(batch, session.options.max_unpacked_bytes);
  return batch;
}

}  // namespace symbolicate
