#include "symbolicator/output/destination.h"

#include "base/bytes/deflate.h"
#include "base/bytes/file.h"
#include "base/errors.h"

namespace symbolicate {
namespace {

/// On the file system of the final names, so that a rename can give them.
std::string scratch_parent(Target::Kind kind, const std::string& output) {
  if (kind == Target::Kind::file || kind == Target::Kind::zip) {
    return parent_path(replacement_target(output));
  }
  return kind == Target::Kind::directory ? output : temporary_directory();
}

}  // namespace

std::set<std::string> identities_of_inputs(const Batch& batch, const Options& options) {
  std::set<std::string> identities;
  for (const OpenInput& input : batch.inputs) {
    identities.insert(file_identity(input.path));
  }
  for (const InputFile& file : batch.files) {
    identities.insert(file_identity(file.file.path));
  }
  for (const auto* paths : {&options.symbols, &options.apks}) {
    for (const std::string& path : *paths) {
      identities.insert(file_identity(path));
    }
  }
  identities.erase("");
  return identities;
}

void refuse_to_replace(const std::string& path, const std::set<std::string>& identities) {
  if (identities.contains(file_identity(path))) {
    throw UsageError(path + ": is an input, and an input is never overwritten");
  }
}

Destination::Destination(const Job& job, Session& session, const Batch& batch)
    : job_(job),
      batch_(batch),
      budget_(session.budget),
      target_(choose_target(job)),
      inputs_(identities_of_inputs(batch, session.options)),
      scratch_(scratch_parent(target_.kind, job.output)) {
  if (target_.kind == Target::Kind::file || target_.kind == Target::Kind::zip) {
    refuse_to_replace(job.output, inputs_);
  }
  UniqueNames folders;
  for (const OpenInput& input : batch.inputs) {
    const std::string name = own_name(input.name);
    const std::string stem = is_directory(input.path) ? name : split_extension(name).stem;
    folders_.push_back(batch.inputs.size() > 1 ? folders.take({safe_relative_path(stem), ""}) : "");
  }
}

FileName Destination::name_for(const InputFile& file, std::string_view part) const {
  const FileName own = split_extension(file.relative_path);
  std::string stem = own.stem;
  if (!part.empty()) {
    stem = join_path(batch_.inputs[file.input].is_collection ? stem : "", part);
  }
  return {join_path(folders_[file.input], stem), target_.extension(own.extension)};
}

std::string Destination::page_for(const InputFile& file) const {
  return join_path(batch_.inputs[file.input].is_collection ? folders_[file.input] : "",
                   page_of(split_extension(file.relative_path).stem));
}

Staged Destination::stage(FileName name, const std::function<void(Sink&)>& write) {
  if (target_.kind == Target::Kind::callback) {
    Staged staged{std::move(name)};
    StringSink kept(staged.bytes);
    write_compressed(write, kept);
    return staged;
  }
  return with_context(output_label(), [&] { return write_to_scratch(std::move(name), write); });
}

std::string Destination::output_label() const {
  return job_.output.empty() || job_.output == "-" ? "its output" : "its output in " + job_.output;
}

/// Gzips, if the job asks for that, and finishes `out`.
void Destination::write_compressed(const std::function<void(Sink&)>& write, Sink& out) {
  if (target_.gzip) {
    DeflateSink gzipped(out, DeflateSink::Framing::gzip, budget_);
    write(gzipped);
    gzipped.finish();
  } else {
    write(out);
  }
  out.finish();
}

Staged Destination::write_to_scratch(FileName name, const std::function<void(Sink&)>& write) {
  Staged staged{std::move(name), {.path = scratch_.new_path()}};
  const File file = File::create(staged.content.path);
  FileSink stored(file);
  if (target_.kind == Target::Kind::zip) {
    DeflateSink zipped(stored, DeflateSink::Framing::raw, budget_);
    write_compressed(write, zipped);
    stored.finish();
    staged.content.crc = zipped.crc();
    staged.content.size = zipped.size();
  } else {
    write_compressed(write, stored);
  }
  return staged;
}

void Destination::add_to_zip(const PackedMember& member) {
  if (!zip_) {
    zip_path_ = scratch_.new_path();
    zip_.emplace(File::create(zip_path_));
  }
  zip_->add(member);
  remove_path(member.path);  // Else it goes with the rest of the scratch.
}

std::string Destination::publish(Staged staged) {
  if (target_.takes_one() && !held_.empty()) {
    throw UsageError(job_.output +
                     ": has room for one output, and there are several; name a directory or a zip");
  }
  PackedMember& content = staged.content;
  content.name = target_.takes_one() ? job_.output : names_.take(staged.name);
  if (target_.kind == Target::Kind::directory) {
    while (inputs_.contains(file_identity(join_path(job_.output, content.name)))) {
      content.name = names_.take(staged.name);
    }
    publish_file(content.path, join_path(job_.output, content.name));
  } else if (target_.kind == Target::Kind::callback) {
    job_.on_output(content.name, staged.bytes);
  } else {
    if (target_.kind == Target::Kind::zip) {
      with_context(output_label(), [&] { add_to_zip(content); });
    }
    held_.push_back(content);
  }
  return content.name;
}

void Destination::publish_held(Report& report) {
  if (target_.kind == Target::Kind::fresh_directory) {
    report.output = make_unique_directory(join_path(temporary_directory(), "symbolicate-"));
    for (const PackedMember& output : held_) {
      publish_file(output.path, join_path(report.output, output.name));
    }
  } else if (target_.kind == Target::Kind::zip) {
    zip_->finish();
    publish_file(zip_path_, replacement_target(job_.output));
  } else if (target_.kind == Target::Kind::file) {
    publish_file(held_.front().path, replacement_target(job_.output));
  } else {
    copy_stream(*stream_of(File::open(held_.front().path)),
                job_.output == "-" ? File::standard_output() : File::open_for_writing(job_.output));
  }
}

void Destination::finish(Report& report) {
  const bool has_outputs = std::ranges::any_of(
      report.profiles, [](const ProfileReport& profile) { return !profile.outputs.empty(); });
  report.output = has_outputs || !held_.empty() ? job_.output : "";
  try {
    if (!held_.empty()) {
      publish_held(report);
    }
  } catch (...) {
    const std::string where = job_.output == "-" ? "standard output" : report.output;
    report.errors.push_back((where.empty() ? "" : where + ": ") + describe_failure());
    report.output.clear();
    for (ProfileReport& profile : report.profiles) {
      profile.outputs.clear();
    }
  }
  if (auto warning = scratch_.remove()) {
    report.warnings.push_back(std::move(*warning));
  }
}

}  // namespace symbolicate
