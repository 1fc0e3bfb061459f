#pragma once

#include <cstdint>
#include <string_view>

#include "symbolicate/analysis.h"
#include "symbolicate/dump.h"
#include "symbolicate/io.h"
#include "symbolicate/profile_view.h"
#include "symbolicate/server.h"
#include "symbolicator/c_api/setting.h"

// The names that C and Python have for the fields of the C++ API.
namespace symbolicate::c_api {

struct MergeJob {
  Job run{};
  bool by_name = false;
};

struct CacheJob {
  enum class Action : std::uint8_t { path, list, prune };
  Action action = Action::list;
};

[[noreturn]] void refuse_setting(std::string_view name);

/// Throws UsageError for an unknown name, or a value that the field cannot take.
void set_option(Options& options, std::string_view name, std::string_view value);

// Each returns whether the job has such a field.
bool set_field(const Setting& set, Job& job);
bool set_field(const Setting& set, MergeJob& job);
bool set_field(const Setting& set, CheckJob& job);
bool set_field(const Setting& set, TopJob& job);
bool set_field(const Setting& set, DiffJob& job);
bool set_field(const Setting& set, ShowJob& job);
bool set_field(const Setting& set, ReadJob& job);
bool set_field(const Setting& set, IoQuery& job);
bool set_field(const Setting& set, DumpJob& job);
bool set_field(const Setting& set, CacheJob& job);
bool set_field(const Setting& set, ServerOptions& job);

}  // namespace symbolicate::c_api
