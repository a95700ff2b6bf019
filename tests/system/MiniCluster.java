import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/** HDFS and YARN in one process, on loopback. Writes its clients' settings, core-site.xml last, and waits. */
public class MiniCluster {
    public static void main(String[] arguments) throws Exception {
        var folder = Path.of(arguments[0]);
        System.setProperty("test.build.data", folder.resolve("data").toString());
        var conf = new YarnConfiguration();
        conf.setInt("dfs.replication", 1);
        conf.set("yarn.resourcemanager.bind-host", "127.0.0.1");
        conf.set("yarn.nodemanager.bind-host", "127.0.0.1");
        conf.set("yarn.nodemanager.env-whitelist", "JAVA_HOME,PATH,SPARK_LOCAL_IP");
        conf.setInt("yarn.minicluster.yarn.nodemanager.resource.memory-mb", 16384);
        conf.setBoolean("yarn.nodemanager.disk-health-checker.enable", false);
        // That still leaves one check at the start, which refuses a disk with under a tenth free, however large.
        conf.setInt("yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage", 100);
        conf.setBoolean("yarn.nodemanager.vmem-check-enabled", false);
        conf.set("yarn.scheduler.capacity.maximum-am-resource-percent", "1");
        conf.set("yarn.scheduler.capacity.root.queues", "default");
        conf.setInt("yarn.scheduler.capacity.root.default.capacity", 100);
        new MiniDFSCluster.Builder(conf).build().waitActive();

        var yarn = new MiniYARNCluster("yarn", 1, 1, 1);
        yarn.init(conf);
        yarn.start();
        yarn.waitForNodeManagersToConnect(60_000);

        var client = new Configuration(false);
        for (var key : new String[] {
            "fs.defaultFS", "dfs.replication", "yarn.resourcemanager.address", "yarn.resourcemanager.scheduler.address"
        }) {
            client.set(key, yarn.getConfig().get(key));
        }
        var draft = Files.createDirectories(folder.resolve("conf")).resolve("draft");
        try (var out = Files.newOutputStream(draft)) {
            client.writeXml(out);
        }
        Files.copy(draft, draft.resolveSibling("yarn-site.xml"));
        Files.copy(draft, draft.resolveSibling("hdfs-site.xml"));
        Files.move(draft, draft.resolveSibling("core-site.xml"));
        Thread.currentThread().join();
    }
}
