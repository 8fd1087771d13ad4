import com.google.gson.*;
import java.util.*;

/** Gson writes a catalogue by reflection, and reads it back as objects and as a tree. */
public class GsonDocuments implements Harness.Benchmark {
    enum Size { SMALL, LARGE }
    static class Item { int id; String name; double price; Size size; List<String> tags = new ArrayList<>(); Map<String, Integer> stock = new TreeMap<>(); }
    private final Gson gson = new Gson();
    private final Item[] items = new Item[5000];

    public GsonDocuments() {
        for (int i = 0; i < items.length; i++) {
            Item item = items[i] = new Item();
            item.id = i; item.name = "item \"" + i + "\" é"; item.price = i * 0.37; item.size = Size.values()[i & 1];
            for (int t = 0; t < i % 5; t++) { item.tags.add("tag" + (i + t) % 40); item.stock.put("depot" + t, i % 91); }
        }
    }

    @Override public long run() {
        long sum = 0;
        for (int round = 0; round < 10; round++) {
            String text = gson.toJson(items);
            for (Item item : gson.fromJson(text, Item[].class)) sum += item.id + item.tags.size() + (long) item.price;
            sum += JsonParser.parseString(text).getAsJsonArray().size() + text.length();
        }
        return sum;
    }
}
