#include "base/encoding.hpp"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>
#include <system_error>

#include "base/limits.hpp"
#include "base/workspace.hpp"

namespace galvo {
namespace {

/// ICU reads its input once for each encoding that it knows, so it is shown only the start of a
/// file and the stretch where that first leaves ASCII.
std::string sample_of(std::string_view bytes) {
  constexpr std::size_t start = 64;
  constexpr std::size_t stretch = 16384;
  const auto ascii = static_cast<std::size_t>(
      std::ranges::find_if(bytes, [](unsigned char c) { return c >= 0x80; }) - bytes.begin());
  return std::string(bytes.substr(0, std::min(ascii, start))).append(bytes.substr(ascii, stretch));
}

/// The form of Unicode that ICU finds, or else Windows-1252. Its guesses among code pages rest on
/// the letters of prose, which a netlist lacks.
std::string encoding_of(std::string_view bytes) {
  constexpr int no_evidence = 10;  // the confidence that ICU gives to any bytes at all
  const std::string sample = sample_of(bytes);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int>(sample.size()), &status);
  int count = 0;
  const UCharsetMatch** const likeliest_first =
      ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (const UCharsetMatch* match : std::span(likeliest_first, static_cast<std::size_t>(count))) {
    std::string name = ucsdet_getName(match, &status);
    if (name.starts_with("UTF-") && ucsdet_getConfidence(match, &status) > no_evidence) return name;
  }
  return "windows-1252";
}

std::string to_utf8(std::string_view bytes) {
  if (bytes.empty()) return {};
  const std::string encoding = encoding_of(bytes);
  std::string text(bytes.size(), '\0');
  // A call that lacks room says how much it needs.
  UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
  while (status == U_BUFFER_OVERFLOW_ERROR) {
    status = U_ZERO_ERROR;
    const int length =
        ucnv_convert("UTF-8", encoding.c_str(), text.data(), static_cast<int>(text.size()),
                     bytes.data(), static_cast<int>(bytes.size()), &status);
    text.resize(static_cast<std::size_t>(length));
  }
  if (status > U_ZERO_ERROR) throw std::runtime_error("it cannot be read as " + encoding);
  return text;
}

void unify_line_ends(std::string& text) {
  std::size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (std::size_t at = kept; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
}

std::runtime_error too_large() {
  return std::runtime_error("it is larger than the limit of " +
                            std::to_string(limits::input_bytes / 1'000'000'000) + " GB");
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  std::string text = to_utf8(bytes);
  while (text.starts_with("\uFEFF")) text.erase(0, 3);
  while (text.ends_with('\x1A') || text.ends_with('\0')) text.pop_back();
  unify_line_ends(text);
  return text;
}

std::string read_text_file(const std::filesystem::path& file) {
  if (!is_within_confines(file)) throw std::runtime_error(std::string(outside_confines));
  if (const auto unsaved = unsaved_text(file)) return decode_text(*unsaved);
  const auto failure = [] { return std::runtime_error(std::generic_category().message(errno)); };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rb"),
                                                               std::fclose);
  if (!stream) throw failure();
  std::string bytes;
  std::error_code no_size;
  if (const auto size = std::filesystem::file_size(file, no_size); !no_size) {
    if (size > limits::input_bytes) throw too_large();
    bytes.reserve(size);
  }
  std::array<char, 1U << 16U> block{};
  const auto binary = [] { return std::runtime_error("it is not a text file"); };
  for (std::size_t count = block.size(); count == block.size();) {
    count = std::fread(block.data(), 1, block.size(), stream.get());
    if (std::ferror(stream.get()) != 0) throw failure();
    if (bytes.size() + count > limits::input_bytes) throw too_large();
    if (bytes.empty() && std::string_view(block.data(), count).starts_with({"\0\0\0\0", 4})) {
      throw binary();
    }
    bytes.append(block.data(), count);
  }
  std::string text = decode_text(bytes);
  if (text.find('\0') != std::string::npos) throw binary();
  return text;
}

}  // namespace galvo
