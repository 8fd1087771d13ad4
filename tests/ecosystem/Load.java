import java.io.File;
import java.net.URI;
import java.net.http.*;
import java.security.KeyStore;
import java.util.*;
import java.util.concurrent.*;
import javax.net.ssl.*;

/** Posts orders over TLS to a server of this process, from several threads, and prints a digest of the answers. */
public class Load {
    static final String STORE = "store.p12", PASSWORD = "secret";

    static SSLContext tls() throws Exception {
        KeyStore store = KeyStore.getInstance(new File(STORE), PASSWORD.toCharArray());
        var keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, PASSWORD.toCharArray());
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    static void run(int port) throws Exception {
        HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).sslContext(tls()).build();
        List<Callable<Integer>> requests = new ArrayList<>();
        for (int i = 0; i < 4_000; i++) {
            var request = HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + port + "/orders"))
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString("{\"item\": \"" + "tea".repeat(i % 500) + "\", \"count\": " + i + "}"));
            requests.add(() -> {
                var response = client.send(request.build(), HttpResponse.BodyHandlers.ofString());
                if (response.statusCode() != 200) throw new AssertionError(response.body());
                return response.body().hashCode();
            });
        }
        ExecutorService threads = Executors.newFixedThreadPool(8);
        long digest = 0;
        try {
            for (Future<Integer> answer : threads.invokeAll(requests, 2, TimeUnit.MINUTES)) digest = 31 * digest + answer.get();
        } finally {
            threads.shutdownNow();
        }
        System.out.println(requests.size() + " answers: " + digest);
    }
}
