#include "base/os/process.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "base/os/windows/channel_end.h"

namespace symbolicate {
namespace {

/// What `taskkill` and the Task Manager make the exit code, and so do we.
constexpr DWORD killed_exit_code = 1;

struct PipeEnds {
  Handle ours;
  Handle inheritable;
};

PipeEnds make_pipe(const std::string& action) {
  constexpr DWORD buffer_size = 1 << 20;
  const std::wstring name = to_utf16(R"(\\.\pipe\symbolicate-)" + random_letters());
  const auto owned = [&](HANDLE end) {
    check(end != INVALID_HANDLE_VALUE, action, ErrorKind::machine);
    return Handle(end);
  };
  SECURITY_ATTRIBUTES inheritable{sizeof inheritable, nullptr, TRUE};
  // It has room for one client, so if another is quicker than we are, the second call fails.
  return {
      owned(CreateNamedPipeW(
          name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
          PIPE_REJECT_REMOTE_CLIENTS, 1, buffer_size, buffer_size, 0, nullptr)),
      owned(CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, &inheritable, OPEN_EXISTING,
                        FILE_FLAG_OVERLAPPED, nullptr))};
}

/// Starts `program` with `input` as its standard input, and with no console to send it Ctrl-C.
Handle spawn(const std::string& program, const std::string& argument, HANDLE input,
             const std::string& action) {
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW start{};
  start.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  check(InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size) != 0 &&
            UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                      &input, sizeof input, nullptr, nullptr) != 0,
        action, ErrorKind::machine);
  const std::unique_ptr<_PROC_THREAD_ATTRIBUTE_LIST, decltype(&DeleteProcThreadAttributeList)>
      deleted(start.lpAttributeList, DeleteProcThreadAttributeList);
  start.StartupInfo.cb = sizeof start;
  start.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  start.StartupInfo.hStdInput = input;

  std::wstring command_line = to_utf16("worker " + argument);
  PROCESS_INFORMATION started{};
  check(CreateProcessW(system_path(program).c_str(), command_line.data(), nullptr, nullptr, TRUE,
                       EXTENDED_STARTUPINFO_PRESENT | DETACHED_PROCESS, nullptr, nullptr,
                       &start.StartupInfo, &started) != 0,
        action, ErrorKind::machine);
  CloseHandle(started.hThread);
  return Handle(started.hProcess);
}

ProcessEnd end_of(DWORD code) {
  constexpr DWORD aborted = 3;
  constexpr DWORD first_exception = 0x80000000;
  if (code == killed_exit_code) {
    return {std::nullopt, true, "Killed"};
  }
  if (code == aborted || code >= first_exception) {
    return {std::nullopt, false,
            code == aborted ? "Aborted" : fmt::format("exception {:#x}", code)};
  }
  return {static_cast<int>(code), false, fmt::format("exit code {}", code)};
}

}  // namespace

std::string_view program_suffix() { return ".exe"; }

ChildProcess::ChildProcess(const std::string& program, const std::string& argument) {
  const std::string action = "cannot start " + program;
  PipeEnds pipe = make_pipe(action);
  Handle process = spawn(program, argument, pipe.inheritable.get(), action);
  handle_ = reinterpret_cast<std::intptr_t>(process.get());
  channel_.emplace(std::make_shared<Channel::Native>(std::move(pipe.ours), std::move(process)));
}

ProcessEnd ChildProcess::stop() {
  DWORD code = 0;
  if (const auto process = std::bit_cast<HANDLE>(std::exchange(handle_, 0))) {
    TerminateProcess(process, killed_exit_code);
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &code);
  }
  return end_of(code);
}

void crash_quietly() {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* crash) -> LONG {
    return TerminateProcess(GetCurrentProcess(), crash->ExceptionRecord->ExceptionCode);
  });
  _set_error_mode(_OUT_TO_STDERR);
}

}  // namespace symbolicate
