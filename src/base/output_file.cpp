#include "base/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <system_error>
#include <tuple>
#include <utility>

#include "galvo/diagnostic.hpp"
#include "galvo/output.hpp"

namespace galvo {

namespace fs = std::filesystem;

namespace {

/// The folder of `file`, with its links resolved. Empty if there is none.
fs::path real_folder(const fs::path& file) {
  std::error_code missing;
  return fs::canonical(file.has_parent_path() ? file.parent_path() : ".", missing);
}

/// Whether `file` is an entry of /dev/fd or /proc/PID/fd, and so names an open descriptor.
bool is_descriptor(const fs::path& file) {
  const fs::path folder = real_folder(file);
  return folder.filename() == "fd" &&
         (folder == "/dev/fd" || folder.string().starts_with("/proc/"));
}

}  // namespace

bool write_all(int file, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
  return true;
}

OutputFile::OutputFile(const fs::path& target) : name_(target.string()), target_(target) {
  follow_links();
  std::error_code missing;
  if (is_descriptor(target_)) {
    open_descriptor();
  } else if (fs::exists(target_, missing) && !fs::is_regular_file(target_, missing)) {
    file_ = open(target_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY);
  } else {
    open_temporary();
  }
  if (file_ < 0) fail();
}

/// Stops at a descriptor, whose link leads to the file that the shell has opened.
void OutputFile::follow_links() {
  constexpr int most_links = 40;  // as in Linux's own lookup of a path
  std::error_code unreadable;
  for (int links = 0; fs::is_symlink(target_, unreadable) && !is_descriptor(target_); ++links) {
    errno = ELOOP;
    if (links == most_links) fail();
    target_ = target_.parent_path() / fs::read_symlink(target_, unreadable);
  }
}

/// A copy of this process's own descriptor shares its position, so what is written to the original
/// before and afterwards is kept. Another process's can only be appended to.
void OutputFile::open_descriptor() {
  const fs::path folder = real_folder(target_);
  if (folder != real_folder("/dev/fd/0") && folder != real_folder("/proc/thread-self/fd/0")) {
    file_ = open(target_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
    return;
  }
  const std::string digits = target_.filename();
  int number = -1;
  const char* const end = digits.data() + digits.size();
  const bool writable = std::from_chars(digits.data(), end, number).ptr == end &&
                        (fcntl(number, F_GETFL) & O_ACCMODE) != O_RDONLY;
  errno = EBADF;
  if (writable) file_ = fcntl(number, F_DUPFD_CLOEXEC, 0);
}

void OutputFile::open_temporary() {
  struct stat earlier{};
  const bool exists = stat(target_.c_str(), &earlier) == 0;
  if (exists && access(target_.c_str(), W_OK) != 0) fail();
  for (int attempt = 0; file_ < 0; ++attempt) {
    temporary_ = target_.parent_path() / fmt::format(".galvo-{}-{}.tmp", getpid(), attempt);
    file_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    if (file_ < 0 && errno != EEXIST) fail();
  }
  if (!exists) return;
  // Only root may give a file away, but any member may keep its group.
  std::ignore = fchown(file_, static_cast<uid_t>(-1), earlier.st_gid);
  std::ignore = fchown(file_, earlier.st_uid, static_cast<gid_t>(-1));
  fchmod(file_, earlier.st_mode & 0777U);
}

OutputFile::~OutputFile() {
  if (file_ >= 0) close(file_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view text) {
  if (!write_all(file_, std::as_bytes(std::span(text)))) fail();
}

void OutputFile::flush_to_disk() {
  if (!temporary_.empty() && fsync(file_) != 0) fail();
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
  if (cause == EACCES) help = "both the file and its folder must be writable";
  if (cause == EBADF) help = "that descriptor is not open for writing; check the redirection";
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
