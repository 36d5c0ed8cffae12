#include "base/encoding.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <system_error>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace galvo {
namespace {

unsigned byte_at(std::string_view text, std::size_t at) {
  return static_cast<unsigned char>(text[at]);
}

void append_utf8(std::string& out, unsigned code) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const unsigned trailing = 1U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
  out += static_cast<char>((0xFF80U >> trailing) | (code >> (6 * trailing)));
  for (unsigned k = trailing; k-- > 0;) out += static_cast<char>(0x80U | ((code >> (6 * k)) & 63U));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) {
    return byte_at(bytes, at + (big_endian ? 0 : 1)) << 8U |
           byte_at(bytes, at + (big_endian ? 1 : 0));
  };
  std::string out;
  out.reserve(bytes.size() / 2);
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    unsigned code = unit(at);
    if ((code & 0xFC00U) == 0xD800 && at + 3 < bytes.size()) {
      at += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit(at) & 0x3FFU);
    }
    append_utf8(out, code);
  }
  return out;
}

/// The length of the UTF-8 character at `at`, or 0 if the bytes there are not one.
std::size_t utf8_length(std::string_view text, std::size_t at) {
  const unsigned lead = byte_at(text, at);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  const auto tail = text.substr(at + 1, length - 1);
  return tail.size() == length - 1 && std::ranges::all_of(tail, is_continuation) ? length : 0;
}

/// Byte by byte, so that a file that two editors have touched still reads.
std::string from_utf8_or_windows_1252(std::string bytes) {
  static constexpr std::u16string_view high = u"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
  if (std::ranges::all_of(bytes, [](unsigned char c) { return c < 0x80; })) return bytes;
  std::string out;
  out.reserve(bytes.size());
  for (std::size_t at = 0; at < bytes.size();) {
    if (const auto length = utf8_length(bytes, at)) {
      out.append(bytes, at, length);
      at += length;
    } else {
      const unsigned code = byte_at(bytes, at++);
      append_utf8(out, code < 0xA0 ? high[code - 0x80] : code);
    }
  }
  return out;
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

std::string decode_text(std::string bytes) {
  const bool pair = bytes.size() >= 2;
  std::string text;
  if (bytes.starts_with("\xFF\xFE") || (pair && bytes[0] != 0 && bytes[1] == 0)) {
    text = from_utf16(bytes, false);
  } else if (bytes.starts_with("\xFE\xFF") || (pair && bytes[0] == 0 && bytes[1] != 0)) {
    text = from_utf16(bytes, true);
  } else {
    text = from_utf8_or_windows_1252(std::move(bytes));
  }
  while (text.starts_with("\uFEFF")) text.erase(0, 3);
  while (text.ends_with('\x1A') || text.ends_with('\0')) text.pop_back();
  unify_line_ends(text);
  return text;
}

std::string read_text_file(const std::filesystem::path& file) {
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
  std::string text = decode_text(std::move(bytes));
  if (text.find('\0') != std::string::npos) throw binary();
  return text;
}

}  // namespace galvo
