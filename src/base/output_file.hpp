#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace galvo {

/// A regular file is written as a temporary file beside it, which `commit` renames, so an earlier
/// file is either whole or wholly replaced. Symbolic links are followed. An open descriptor such as
/// /dev/stdout, a device or a pipe is written in place. Every method throws OutputError on failure.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& target);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  /// Waits until what has been written is on the disk.
  void flush_to_disk();
  void commit();

 private:
  void follow_links();
  void open_descriptor();
  void open_temporary();
  [[noreturn]] void fail() const;

  std::string name_;
  std::filesystem::path target_;
  std::string temporary_;
  int file_ = -1;
};

/// False, with `errno` set, if not all of `bytes` could be written to the descriptor.
[[nodiscard]] bool write_all(int file, std::span<const std::byte> bytes);

}  // namespace galvo
