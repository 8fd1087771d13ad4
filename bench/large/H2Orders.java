import java.sql.*;

/** H2 fills two indexed tables in memory, then updates, joins and groups them. */
public class H2Orders implements Harness.Benchmark {
    @Override public long run() {
        try (Connection db = DriverManager.getConnection("jdbc:h2:mem:"); Statement sql = db.createStatement()) {
            db.setAutoCommit(false);
            sql.execute("create table customer(id int primary key, region varchar(9), credit decimal(12,2))");
            sql.execute("create table purchase(id int primary key, customer int references customer, cents bigint, note varchar(40))");
            PreparedStatement customer = db.prepareStatement("insert into customer values(?, ?, 0)");
            for (int id = 0; id < 2000; id++) { customer.setInt(1, id); customer.setString(2, "r" + id % 17); customer.execute(); }
            PreparedStatement purchase = db.prepareStatement("insert into purchase values(?, ?, ?, ?)");
            PreparedStatement charge = db.prepareStatement("update customer set credit = credit - ? where id = ?");
            for (int id = 0; id < 20_000; id++) {
                purchase.setInt(1, id); purchase.setInt(2, id * 31 % 2000); purchase.setLong(3, id * 7919L % 10_000); purchase.setString(4, "order " + id);
                purchase.execute();
                charge.setBigDecimal(1, java.math.BigDecimal.valueOf(id % 977, 2)); charge.setInt(2, id * 31 % 2000); charge.execute();
                if (id % 50 == 0) db.commit();
            }
            long sum = 0;
            for (int floor = 0; floor < 5; floor++) {
                ResultSet rows = sql.executeQuery("select region, sum(cents), min(credit), count(distinct note) from purchase p join customer c"
                    + " on p.customer = c.id where cents > " + floor * 1000 + " and note like 'order%' group by region order by 1");
                while (rows.next()) sum = sum * 31 + rows.getLong(2) + rows.getLong(3) + rows.getLong(4);
            }
            return sum;
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
