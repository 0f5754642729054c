#include "bench/pcl_peer.h"

#include <pcl/features/normal_3d_omp.h>
#include <pcl/features/spin_image.h>
#include <pcl/search/kdtree.h>
#include <pcl/segmentation/region_growing.h>

#include <chrono>

namespace {

using Clock = std::chrono::steady_clock;
using Cloud = pcl::PointCloud<pcl::PointXYZ>;
using Normals = pcl::PointCloud<pcl::Normal>;
using Tree = pcl::search::KdTree<pcl::PointXYZ>;

template <typename Point>
typename pcl::PointCloud<Point>::Ptr make_cloud(const float *values, size_t count) {
    auto cloud = pcl::make_shared<pcl::PointCloud<Point>>();
    for (size_t i = 0; i < count; i++) {
        cloud->push_back(Point(values[4 * i], values[4 * i + 1], values[4 * i + 2]));
    }
    return cloud;
}

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

} // namespace

double peer_spin_images(const peer_spin *job, float *images) {
    using Image = pcl::Histogram<PEER_SPIN_WIDTH>;
    pcl::SpinImageEstimation<pcl::PointXYZ, pcl::Normal, Image> estimator(8, 0, 0);
    estimator.setInputCloud(make_cloud<pcl::PointXYZ>(job->points, job->count));
    estimator.setInputNormals(make_cloud<pcl::Normal>(job->normals, job->count));
    estimator.setIndices(
        pcl::make_shared<pcl::Indices>(job->centres, job->centres + job->centre_count));
    estimator.setSearchMethod(pcl::make_shared<Tree>(false));
    // PCL's radius is that of the sphere round the cylinder.
    estimator.setRadiusSearch(job->radius * std::sqrt(2.0));
    estimator.setAngularDomain(job->angular);
    pcl::PointCloud<Image> result;
    auto start = Clock::now();
    estimator.compute(result);
    double seconds = seconds_since(start);
    for (size_t i = 0; i < result.size(); i++) {
        std::copy_n(result[i].histogram, PEER_SPIN_WIDTH, images + i * PEER_SPIN_WIDTH);
    }
    return seconds;
}

double peer_grow_regions(const float *points, size_t count, size_t *regions) {
    Cloud::Ptr cloud = make_cloud<pcl::PointXYZ>(points, count);
    auto start = Clock::now();
    auto tree = pcl::make_shared<Tree>();
    auto normals = pcl::make_shared<Normals>();
    pcl::NormalEstimationOMP<pcl::PointXYZ, pcl::Normal> estimator;
    estimator.setInputCloud(cloud);
    estimator.setSearchMethod(tree);
    estimator.setKSearch(20);
    estimator.compute(*normals);

    pcl::RegionGrowing<pcl::PointXYZ, pcl::Normal> growing;
    growing.setInputCloud(cloud);
    growing.setInputNormals(normals);
    growing.setSearchMethod(tree);
    growing.setNumberOfNeighbours(20);
    growing.setSmoothModeFlag(false);
    growing.setSmoothnessThreshold(static_cast<float>(M_PI / 6));
    std::vector<pcl::PointIndices> clusters;
    growing.extract(clusters);
    *regions = clusters.size();
    return seconds_since(start);
}
