import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

/** Values a shop's stock on each day of a few years. It is slower than it need be: see docs/experiments.md. */
public class Shop {
    interface Item { int price(int day); }

    record Book(int cents) implements Item { public int price(int day) { return cents; } }
    record Bread(int cents) implements Item { public int price(int day) { return cents - (day & 3) * 20; } }
    record Cheese(int cents) implements Item { public int price(int day) { return cents + day / 8; } }
    record Coffee(int cents) implements Item { public int price(int day) { return cents + (day & 15); } }
    record Fruit(int cents) implements Item { public int price(int day) { return cents >> (day & 1); } }
    record Wine(int cents) implements Item { public int price(int day) { return cents + day; } }

    static List<Item> delivery(int count) {
        Random random = new Random(1);
        List<Item> items = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int cents = 100 + random.nextInt(900);
            items.add(switch (random.nextInt(6)) {
                case 0 -> new Book(cents);
                case 1 -> new Bread(cents);
                case 2 -> new Cheese(cents);
                case 3 -> new Coffee(cents);
                case 4 -> new Fruit(cents);
                default -> new Wine(cents);
            });
        }
        return items;
    }

    static long value(List<Item> stock, int day) {
        long cents = 0;
        for (Item item : stock) {
            cents += item.price(day);
        }
        return cents;
    }

    public static void main(String[] args) {
        List<Item> stock = delivery(50_000);
        if (Boolean.getBoolean("grouped")) stock.sort(Comparator.comparing(item -> item.getClass().getName()));
        long best = 0;
        for (int day = 0; day < 2000; day++) best = Math.max(best, value(stock, day));
        System.out.println("The stock was worth at most " + best + " cents.");
    }
}
