import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.web.bind.annotation.*;

/** A Spring Boot service on Tomcat, with its metrics, which read the management beans. */
@SpringBootConfiguration
@EnableAutoConfiguration
@RestController
public class Service {
    public record Order(String item, int count) {}
    public record Bill(Order order, long cents) {}

    @PostMapping("/orders")
    public Bill bill(@RequestBody Order order) { return new Bill(order, 7L * order.count() * order.item().length()); }

    public static void main(String[] args) throws Exception {
        var application = new SpringApplication(Service.class);
        application.setDefaultProperties(Map.of("server.address", "127.0.0.1", "server.port", 0,
                "server.ssl.key-store", Load.STORE, "server.ssl.key-store-password", Load.PASSWORD,
                "spring.main.banner-mode", "off", "logging.level.root", "error"));
        try (var context = application.run()) {
            Load.run(context.getEnvironment().getProperty("local.server.port", Integer.class));
            var meters = context.getBean(io.micrometer.core.instrument.MeterRegistry.class);
            meters.forEachMeter(meter -> meter.measure().forEach(figure -> figure.getValue()));
            for (String name : new String[] {"jvm.memory.used", "jvm.threads.live", "jvm.classes.loaded", "process.uptime"}) {
                System.out.println(name + ": " + meters.get(name).gauges().stream().anyMatch(gauge -> gauge.value() > 0));
            }
        }
    }
}
