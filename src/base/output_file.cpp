#include "base/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "galvo/diagnostic.hpp"
#include "galvo/output.hpp"

namespace galvo {

namespace fs = std::filesystem;

bool write_all(int file, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
  return true;
}

OutputFile::OutputFile(const fs::path& target) : name_(target.string()), target_(target) {
  struct stat earlier{};
  const bool exists = stat(target.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    file_ = open(target.c_str(), O_WRONLY | O_CLOEXEC);
    if (file_ < 0) fail();
    return;
  }
  if (exists) {
    if (access(target.c_str(), W_OK) != 0) fail();
    std::error_code unresolved;
    if (auto real = fs::canonical(target, unresolved); !unresolved) target_ = std::move(real);
  }
  for (int attempt = 0; file_ < 0; ++attempt) {
    temporary_ = target_.parent_path() / fmt::format(".galvo-{}-{}.tmp", getpid(), attempt);
    file_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file_ < 0 && errno != EEXIST) fail();
  }
  if (exists) fchmod(file_, earlier.st_mode & 0777U);
}

OutputFile::~OutputFile() {
  if (file_ >= 0) close(file_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view text) {
  if (!write_all(file_, std::as_bytes(std::span(text)))) fail();
}

void OutputFile::commit() {
  if (close(std::exchange(file_, -1)) != 0) fail();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  const int cause = errno;
  std::string help = "choose another place for the output";
  if (cause == ENOENT)
    help = fmt::format("make the folder '{}' first", target_.parent_path().string());
  if (cause == EISDIR) help = "give the name of a file in that folder";
  if (cause == ENOSPC || cause == EFBIG) help = "make room there, or ask for fewer points";
  throw OutputError(
      fmt::format("cannot write '{}': {}", name_, std::generic_category().message(cause)), help);
}

void write_text(std::string_view text, const fs::path& file) {
  OutputFile out(file);
  out.write(text);
  out.commit();
}

void check_writable(const fs::path& file) {
  std::error_code unknown;
  // Opening a pipe and closing it again would end its reader.
  if (!fs::is_other(file, unknown)) const OutputFile trial(file);
}

}  // namespace galvo
