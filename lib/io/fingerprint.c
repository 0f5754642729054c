/* Notices that a scene's files have changed, from their sizes and times alone. */
#include "base/random.h"
#include "io/formats.h"

#include <dirent.h>
#include <fcntl.h>

static uint64_t hash_file(int folder, const char *path) {
    struct stat file;
    if (fstatat(folder, path, &file, 0) != 0 || S_ISDIR(file.st_mode)) {
        return 0;
    }
    uint64_t hash = pcs_hash((uint64_t)file.st_size + 1) + (uint64_t)file.st_mtim.tv_sec;
    hash = pcs_hash(pcs_hash(hash) + (uint64_t)file.st_mtim.tv_nsec);
    for (const char *letter = pcs_file_name(path); *letter; letter++) {
        hash = pcs_hash(hash + (uint8_t)*letter);
    }
    return hash;
}

uint64_t pcs_fingerprint(const pcsem_context *context, const char *path) {
    uint64_t sum = 1 + hash_file(AT_FDCWD, path);
    char labels[PCS_PATH_SIZE];
    if (pcs_format_of_name(path) == &pcs_kitti_format &&
        pcs_kitti_find_labels(context, path, labels)) {
        sum += hash_file(AT_FDCWD, labels);
    }
    DIR *entries = opendir(path);
    if (entries) {
        /* NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is this call's own. */
        for (const struct dirent *entry; (entry = readdir(entries));) {
            sum += hash_file(dirfd(entries), entry->d_name);
        }
        closedir(entries);
    }
    return sum;
}
