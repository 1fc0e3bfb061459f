#include "base/os/proxy.h"

// clang-format off
#include "base/os/windows/system.h"
#include <shlwapi.h>
#include <winhttp.h>
// clang-format on

#include <algorithm>
#include <vector>

#include "base/os/environment.h"
#include "base/scan.h"
#include "base/text.h"

namespace symbolicate {
namespace {

/// Frees a text that WinHTTP has allocated, and returns a copy.
std::string taken(wchar_t* text) {
  const std::unique_ptr<wchar_t, decltype(&GlobalFree)> freed(text, GlobalFree);
  return text == nullptr ? "" : to_utf8(text);
}

std::vector<std::string> items_of(std::string list) {
  std::ranges::replace(list, ' ', ';');
  std::vector<std::string> items;
  for (std::string_view rest = list; !rest.empty();) {
    if (const std::string_view item = take_until(rest, ';'); !item.empty()) {
      items.emplace_back(item);
    }
  }
  return items;
}

struct ProxySettings {
  std::string proxies;   ///< "host:port", or "http=host:port;https=host:port".
  std::string bypassed;  ///< "*.example.org;<local>".
};

/// What the user's script answers, which the network may have to be asked for.
std::optional<ProxySettings> scripted_settings(const std::string& url, bool detect,
                                               const std::string& script) {
  // One session remembers the script, or that there is none.
  static const HINTERNET session =
      WinHttpOpen(L"symbolicate", WINHTTP_ACCESS_TYPE_NO_PROXY, nullptr, nullptr, 0);
  const std::wstring script_url = to_utf16(script);
  WINHTTP_AUTOPROXY_OPTIONS options{};
  options.dwFlags = script.empty() ? WINHTTP_AUTOPROXY_AUTO_DETECT : WINHTTP_AUTOPROXY_CONFIG_URL;
  options.dwAutoDetectFlags =
      script.empty() ? WINHTTP_AUTO_DETECT_TYPE_DHCP | WINHTTP_AUTO_DETECT_TYPE_DNS_A : 0;
  options.lpszAutoConfigUrl = script.empty() ? nullptr : script_url.c_str();
  WINHTTP_PROXY_INFO answer{};
  if ((!detect && script.empty()) ||
      WinHttpGetProxyForUrl(session, to_utf16(url).c_str(), &options, &answer) == 0) {
    return std::nullopt;
  }
  return ProxySettings{taken(answer.lpszProxy), taken(answer.lpszProxyBypass)};
}

/// The user's, else those of `netsh winhttp`, which are all that a service has.
ProxySettings settings_for(const std::string& url) {
  WINHTTP_CURRENT_USER_IE_PROXY_CONFIG user{};
  WinHttpGetIEProxyConfigForCurrentUser(&user);
  ProxySettings fixed{taken(user.lpszProxy), taken(user.lpszProxyBypass)};
  if (auto scripted =
          scripted_settings(url, user.fAutoDetect != 0, taken(user.lpszAutoConfigUrl))) {
    return std::move(*scripted);
  }
  if (WINHTTP_PROXY_INFO machine{};
      fixed.proxies.empty() && WinHttpGetDefaultProxyConfiguration(&machine) != 0) {
    fixed = {taken(machine.lpszProxy), taken(machine.lpszProxyBypass)};
  }
  return fixed;
}

bool is_loopback(std::string_view host) {
  return host == "localhost" || host == "[::1]" || host == "::1" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == host.npos);
}

}  // namespace

std::optional<std::string> system_proxy(const std::string& url) {
  const std::wstring whole = to_utf16(url);
  URL_COMPONENTS parts{};
  parts.dwStructSize = sizeof parts;
  parts.dwHostNameLength = parts.dwUserNameLength = parts.dwPasswordLength = ~DWORD{0};
  if (WinHttpCrackUrl(whole.c_str(), 0, 0, &parts) == 0) {
    return std::nullopt;
  }
  const std::string scheme = parts.nScheme == INTERNET_SCHEME_HTTPS ? "https" : "http";
  const std::string host = to_lower(to_utf8({parts.lpszHostName, parts.dwHostNameLength}));
  if (is_loopback(host) || environment_variable(scheme + "_proxy") ||
      environment_variable("all_proxy")) {
    return std::nullopt;
  }
  const ProxySettings settings = settings_for(scheme + "://" + host + "/");
  for (const std::string& pattern : items_of(settings.bypassed)) {
    if (pattern == "<local>" ? !contains(host, ".")
                             : PathMatchSpecW(to_utf16(host).c_str(), to_utf16(pattern).c_str())) {
      return std::nullopt;
    }
  }
  for (const std::string& item : items_of(settings.proxies)) {
    if (std::string_view proxy = item;
        consume_prefix(proxy, scheme + "=") || !contains(item, "=")) {
      return std::string(proxy);
    }
  }
  return std::nullopt;
}

}  // namespace symbolicate
